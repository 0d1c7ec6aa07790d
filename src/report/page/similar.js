const sideName = (side) => fullName(rowByKey.get(side.student_key));
const pairAddress = (pair) => ({ open: "pair", problem: pair.problem, student: pair.sides[0].student_key, other: pair.sides[1].student_key });

dialogs.set("pair", (view) => {
  const pair = report.class?.similar.find((known) => Object.entries(pairAddress(known)).every(([key, value]) => view[key] === value));
  const half = (side) =>
    html("div", {}, html("h3", {}, sideName(side)), sources(resultOf(rowByKey.get(side.student_key), pair.problem), side.passages));
  return pair && [`${pair.problem}: shared lines are marked ≈`, html("div", { class: "columns" }, pair.sides.map(half))];
});

function drawSimilar() {
  const line = (pair) => [
    pair.identical ? "identical" : `${Math.round(pair.score * 100)}%`, pair.problem, ...pair.sides.map(sideName), opener(pairAddress(pair), "Side by side"),
  ];
  const pairs = report.class.similar;
  section("similar", "Similar submissions",
    faint("Something to look at, and no proof: short programs are often alike by chance. No score is changed."),
    pairs.length ? table("Similar submissions", ["Shared", "Problem", "Student", "Student", "Sources"], pairs.map(line)) : "No pair stands out.");
}
