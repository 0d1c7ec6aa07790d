const similarPairs = report.class?.similar ?? [];
const similarGroups = report.class?.similar_groups ?? [];
const SHARED_TRAITS = {
  comment: "Comments", name: "Names", text: "Strings", wrong_output: "Wrong output", layout: "Habits of layout", code: "Lines of code, whatever their names",
};

// With `previous`, the second side is earlier work, and no student of this class.
function sidesOf(pair) {
  return pair.sides.map(({ student_key: key, passages }, index) => {
    const earlier = index === 1 && pair.previous;
    if (earlier) return { key: `${earlier.from}/${earlier.student}`, name: `${earlier.student}, earlier work from ${earlier.from}`, work: earlier, passages };
    return { key, name: fullName(rowByKey.get(key)), work: resultOf(rowByKey.get(key), pair.problem), passages };
  });
}

function pairAddress(pair) {
  const [student, other] = sidesOf(pair).map((side) => side.key);
  return { open: "pair", problem: pair.problem, student, other };
}

dialogs.set("pair", (view) => {
  const pair = [...similarGroups.flatMap((group) => group.links), ...similarPairs].find((known) => Object.entries(pairAddress(known)).every(([key, value]) => view[key] === value));
  const half = (side) => html("div", {}, html("h3", {}, side.name), sources(side.work, side.passages));
  return pair && [`${pair.problem}: shared lines are marked ≈`, html("div", { class: "columns" }, sidesOf(pair).map(half))];
});

function pairTable(label, pairs) {
  const line = (pair) => [
    pair.identical ? "identical" : `${Math.round(pair.score * 100)}%`, pair.problem,
    ...sidesOf(pair).map((side) => side.name), opener(pairAddress(pair), "Side by side"),
  ];
  return table(label, ["Shared", "Problem", "Student", "Student", "Sources"], pairs.map(line));
}

function similarGroup(group, rank) {
  const names = [...new Set(group.links.flatMap(sidesOf).map((side) => side.name))];
  const example = ({ text, others }) => html("li", {}, html("code", {}, text), html("span", { class: "faint" }, ` ${others || "no"} other${others === 1 ? "" : "s"}`));
  const reason = ({ kind, count, examples }) =>
    html("div", {}, html("h3", {}, `${SHARED_TRAITS[kind]}${count > examples.length ? `: ${examples.length} of ${count} shown` : ""}`), html("ul", {}, examples.map(example)));
  return html("details", { class: "group", open: rank === 0 ? "" : null },
    html("summary", {}, html("strong", {}, `${names.length} alike`), ` · ${group.problem}: ${names.join("; ")}`),
    faint(`What they share, and how many of the other ${group.compared - names.length} submissions have it too:`),
    html("div", { class: "columns" }, group.reasons.map(reason)),
    pairTable("Links in this group", group.links));
}

function drawSimilar() {
  const leftOut = report.class.similar_left_out;
  const pairs = similarPairs.length ? [pairTable("Similar pairs", similarPairs), leftOut > 0 && faint(`${leftOut} weaker pairs are not listed.`)] : "No pair stands out.";
  const weaker = similarPairs.length > 0 && html("details", { id: "weaker" }, html("summary", {}, `Weaker matches (${similarPairs.length})`),
    faint("Pairs whose code is alike, also where many could have reached it by themselves."), pairs);
  section("similar", "Similar submissions",
    faint("Something to look at, and no proof. No score is changed."),
    // An older document has no groups.
    report.class.similar_groups
      ? [similarGroups.length ? inPages([...similarGroups.entries()], ([rank, group]) => similarGroup(group, rank), 50) : html("p", {}, "Nobody shares much that is rare in this class."), weaker]
      : pairs);
}
