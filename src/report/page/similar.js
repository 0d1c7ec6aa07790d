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
  const pair = report.class?.similar.find((known) => Object.entries(pairAddress(known)).every(([key, value]) => view[key] === value));
  const half = (side) => html("div", {}, html("h3", {}, side.name), sources(side.work, side.passages));
  return pair && [`${pair.problem}: shared lines are marked ≈`, html("div", { class: "columns" }, sidesOf(pair).map(half))];
});

function drawSimilar() {
  const line = (pair) => [
    pair.identical ? "identical" : `${Math.round(pair.score * 100)}%`, pair.problem,
    ...sidesOf(pair).map((side) => side.name), opener(pairAddress(pair), "Side by side"),
  ];
  const pairs = report.class.similar;
  section("similar", "Similar submissions",
    faint("Something to look at, and no proof: short programs are often alike by chance. No score is changed."),
    pairs.length ? table("Similar submissions", ["Shared", "Problem", "Student", "Student", "Sources"], pairs.map(line)) : "No pair stands out.");
}
