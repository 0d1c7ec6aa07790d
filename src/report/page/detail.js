function openDialog(title, ...children) {
  document.getElementById("dialog-title").textContent = spelledOut(title);
  document.getElementById("dialog-body").replaceChildren(html("div", {}, children));
  document.querySelector("dialog").showModal();
}

function listing(title, text, classOf = () => null, kind = null) {
  if (!text) return null;
  const lines = text.replace(/\n$/, "").split("\n").map((line, index) => html("span", { class: classOf(line, index + 1) }, line));
  return [html("h3", {}, title), html("pre", { class: kind, tabindex: 0 }, lines)];
}

function sources(result, passages = []) {
  const isShared = (file, line) => passages.some((at) => at.file === file && at.first_line <= line && line <= at.last_line);
  return (result.sources ?? []).map((source, file) =>
    listing(source.name, source.text, (_, line) => (isShared(file, line) ? "shared" : null), "source"));
}

function caseDetails(run, isOpen) {
  const detail = run.detail ?? {};
  const remarks = [run.hidden && "hidden", run.reruns && "run again alone"].filter(Boolean);
  const usage = run.verdict === "SKIP" ? [] : [time(run.cpu_ms), memory(run.memory_kib)];
  return html("details", { open: isOpen ? "" : null },
    html("summary", {}, badge(run.verdict), ` ${run.case} `, html("span", { class: "faint" }, [...usage, ...remarks].join(" · "))),
    listing("Why", run.message),
    detail.hint ? html("p", {}, `Hint: ${detail.hint}`) : null,
    listing("Input", detail.input),
    listing("Call", detail.call),
    listing("Expected", detail.expected),
    listing("Returned", detail.returned),
    listing("Printed", detail.printed),
    listing("Difference (- expected, + printed)", detail.diff, (line) => ({ "-": "expected", "+": "printed" })[line[0]] ?? null),
    listing("The test said", detail.failure),
    listing("Conversation (< interactor, > solution)", detail.transcript),
    listing("The checker's note", detail.checker),
    listing("Standard error", detail.stderr),
    listing("An optimal plan", detail.plan));
}

// A long list is drawn a page at a time.
function inPages(items, draw, size = 500) {
  const list = html("div");
  let shown = 0;
  const more = html("button", { class: "more", click: () => show() }, "Show more");
  const show = () => {
    list.append(...items.slice(shown, (shown += size)).map(draw));
    more.hidden = shown >= items.length;
  };
  show();
  return [list, more];
}

function resultDetails(result, group) {
  const cases = result.verdict === "CE" ? [] : result.cases.filter((run) => group === undefined || (run.group ?? "") === group);
  const firstFailure = cases.find((run) => run.verdict !== "AC" && run.verdict !== "SKIP");
  return html("div", { class: "columns" },
    html("div", {},
      html("h3", {}, badge(result.verdict), ` ${result.problem}: ${points(result.score)} points`),
      result.unexpected ? html("p", {}, result.unexpected) : null,
      listing("Message", result.message),
      result.hint ? html("p", {}, `Hint: ${result.hint}`) : null,
      inPages(cases, (run) => caseDetails(run, run === firstFailure))),
    html("div", {}, sources(result)));
}

function openRow(row, column) {
  const indices = column ? [row.results[column.problem]] : row.results;
  openDialog(row.student.name,
    html("ul", {}, (row.student.attention ?? []).map((note) => html("li", {}, note))),
    indices.filter((index) => index !== null).map((index) => resultDetails(report.results[index], column?.group)));
}

function drawSimilar() {
  const byKey = new Map(rows.map((row) => [row.student.key, row]));
  const name = (side) => [...new Set([byKey.get(side.student_key).student.name, byKey.get(side.student_key).student.id])].join(", ");
  const open = (pair) => {
    const problem = report.problems.findIndex((info) => info.problem === pair.problem);
    const half = (side) =>
      html("div", {}, html("h3", {}, name(side)), sources(report.results[byKey.get(side.student_key).results[problem]], side.passages));
    openDialog(`${pair.problem}: shared lines are marked ≈`, html("div", { class: "columns" }, pair.sides.map(half)));
  };
  const line = (pair) => [
    `${Math.round(pair.score * 100)}%`, pair.problem, ...pair.sides.map(name),
    html("button", { class: "link", click: () => open(pair) }, "Side by side"),
  ];
  const pairs = report.class.similar;
  section("similar", "Similar submissions",
    html("p", { class: "faint" }, "Something to look at, and no proof: short programs are often alike by chance. No score is changed."),
    pairs.length ? table("Similar submissions", ["Shared", "Problem", "Student", "Student", "Sources"], pairs.map(line)) : "No pair stands out.");
}
