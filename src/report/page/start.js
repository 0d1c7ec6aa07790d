function drawWarnings() {
  const warnings = report.class?.warnings ?? report.contest?.map(({ problem, message }) => `${problem}: ${message}`) ?? [];
  if (warnings.length) section("warnings", isClass ? "The class as a whole" : "Broken packages", html("ul", { class: "warning" }, warnings.map((text) => html("li", {}, text))));
}

function drawChanges({ headings, lines, summary: tally }) {
  const byLabel = new Map(report.results.map((result) => [`${result.problem}/${result.student ? `${result.student}: ` : ""}${result.solution}`, result]));
  const changes = [...report.changes.filter((change) => change.regression), ...report.changes.filter((change) => !change.regression)];
  const line = ([isRegression, [kind, solution, , ...rest]], index) => {
    const [result, { case: only, cases = only ? [only] : [] }] = [byLabel.get(solution), changes[index]];
    const link = (name) =>
      result?.cases.some((run) => run.case === name) ? opener({ open: "student", student: rowOfResult.get(result).student.key, problem: result.problem, case: name }, name) : name;
    const named = [cases.slice(0, 5).map((name, at) => [at > 0 && ", ", link(name)]), cases.length > 5 && ` and ${cases.length - 5} more`];
    return [isRegression ? html("span", { class: "verdict" }, `✗ ${kind}`) : kind, solution, named, ...rest];
  };
  section("changes", "Against the baseline", html("p", {}, tally), lines.length > 0 && table("Changes", headings, lines.map(line)),
    countTable("Instructions against the baseline", wording.comparedCounts), report.compared_counts?.notes.map(faint));
}

function countTable(label, counts) {
  return counts?.lines.length > 0 && table(label, counts.headings.map((heading) => heading.replace(">", "")), counts.lines);
}

function drawAttention() {
  const line = (row) => html("li", {}, rowLink(row), `: ${row.remarks.join("; ")}`);
  const urgency = (row) => (row.status === "judge error" ? 2 : Number(Boolean(row.needsDecision)));
  const remarked = rows.filter((row) => row.remarks.length).sort((a, b) => urgency(b) - urgency(a));
  const waiting = rows.filter((row) => row.breakdown.unmarked.length > 0 && !row.needsDecision);
  const notes = report.class?.notes ?? [];
  const draw = () => html("div", {},
    html("ul", { class: "people" }, remarked.filter(isInSection).map(line), notes.map((note) => html("li", {}, note))),
    waiting.length > 0 && html("p", {}, `Waiting to be marked: ${counted(waiting.filter(isInSection).length)}.`));
  if (remarked.length || notes.length || waiting.length) section("attention", "For your attention", forSection(draw));
}

function drawMistakes() {
  const draw = (mistake, rank) => {
    const example = report.results[mistake.example];
    const smallest = example.cases.find((run) => run.case === mistake.smallest_case);
    const wanted = { problem: mistake.problem, case: smallest?.case };
    const others = mistake.cases.length > 20 ? ` and ${mistake.cases.length - 20} more` : "";
    return html("details", { class: "mistake", open: rank === 0 ? "" : null },
      html("summary", {}, html("strong", {}, counted(mistake.sharers.length)), ` · ${mistake.problem}: ${mistake.summary}`),
      html("div", { class: "columns" },
        html("div", {},
          html("p", {}, smallest ? `Smallest failing case: ${smallest.case}. ` : "", "The example is from ", rowLink(rowOfResult.get(example), wanted), "."),
          smallest ? evidence(smallest) : mistake.rule ? ruleDetails({ sources: example.sources, deductions: example.deductions.filter(({ rule }) => rule === mistake.rule) })
            : listing("Message", example.message)),
        html("div", {},
          mistake.cases.length > 0 && faint(`They fail case${mistake.cases.length > 1 ? "s" : ""} ${mistake.cases.slice(0, 20).join(", ")}${others}.`),
          html("ul", { class: "people" }, mistake.sharers.map((row) => html("li", {}, rowLink(row, wanted)))),
          commentForAll(mistake.problem, mistake.sharers))));
  };
  const withSharers = (mistake) => ({ ...mistake, sharers: mistake.results.map((index) => rowOfResult.get(report.results[index])).filter(isInSection) });
  const shown = () => mistakes.map(withSharers).filter(({ sharers }) => sharers.length > 0).sort((a, b) => b.sharers.length - a.sharers.length);
  if (mistakes?.length) section("mistakes", "Common mistakes", forSection(() => inPages([...shown().entries()], ([rank, mistake]) => draw(mistake, rank), 20)));
}

document.title = spelledOut(report.class?.assignment ?? report.problems.map((problem) => problem.problem).join(", "));
document.getElementById("title").textContent = document.title;
document.getElementById("summary").textContent = summary;
drawWarnings();
if (wording.changes) drawChanges(wording.changes);
if (isClass) drawGrid("grid", "Students", rows, [...report.problems.keys()]);
for (const [index, problem] of isClass ? [] : report.problems.entries()) {
  const own = rows.filter((row) => row.results[index] !== null);
  if (own.length) drawGrid(`grid-${index}`, `Solutions of ${problem.problem}`, own, [index]);
}
if (wording.counts) section("instructions", "Instructions", countTable("Instructions", wording.counts));
if (report.scaling) drawScaling();
document.querySelector("main").append(legend());
if (markable.length) drawMarking();
drawAttention();
drawMistakes();
if (rows.length) drawCharts();
if (isClass) drawSimilar();
followAddress();
