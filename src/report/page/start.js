function drawAttention() {
  const needsIt = (row) => row.student.attention || row.status === "judge error";
  const line = (row) =>
    html("li", {}, html("button", { class: "link", click: () => openRow(row) }, row.student.name), `: ${(row.student.attention ?? [row.status]).join("; ")}`);
  const lines = [...rows.filter(needsIt).map(line), ...(report.class?.notes ?? []).map((note) => html("li", {}, note))];
  if (lines.length) section("attention", "For your attention", html("ul", {}, lines));
}

document.title = spelledOut(report.class?.assignment ?? report.problems.map((problem) => problem.problem).join(", "));
document.getElementById("title").textContent = document.title;
document.getElementById("summary").textContent = summary;
if (report.scaling) drawScaling();
if (rows.length) drawCharts();
if (isClass) drawGrid("grid", "Students", rows, [...report.problems.keys()]);
for (const [index, problem] of isClass ? [] : report.problems.entries()) {
  const own = rows.filter((row) => row.results[index] !== null);
  if (own.length) drawGrid(`grid-${index}`, `Solutions of ${problem.problem}`, own, [index]);
}
drawAttention();
if (isClass) drawSimilar();
