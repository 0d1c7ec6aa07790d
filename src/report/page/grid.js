function gridColumns(problems) {
  const plain = (title, value, text = value) => ({ title, value, cell: (row) => html("td", {}, text(row)) });
  const who = {
    title: isClass ? "Student" : "Solution",
    value: (row) => row.student.name,
    cell: (row) => html("th", { scope: "row" }, html("button", { class: "link", tabindex: -1, click: () => openRow(row) }, row.student.name)),
  };
  const ofGroup = (problem, info, index) => {
    const outcome = (row) => {
      const result = report.results[row.results[problem]];
      return result && (result.score === null ? result : result.groups[index]);
    };
    const cell = (row) => {
      const found = outcome(row);
      const click = () => openRow(row, { problem, group: info.group });
      const button = found && html("button", { class: `verdict ${found.verdict}`, tabindex: -1, click }, `${marked(found.verdict)} ${points(found.score)}`);
      return html("td", {}, button ?? "–");
    };
    const about = `${report.problems[problem].problem}, ${points(info.points)} points${info.hidden ? ", hidden" : ""}`;
    return { title: info.group || "cases", about, value: (row) => outcome(row)?.score ?? -Infinity, cell };
  };
  return [
    who,
    ...(isClass ? [plain("ID", (row) => row.student.id)] : []),
    plain("Total", (row) => row.total ?? -Infinity, (row) => points(row.total)),
    plain("Status", (row) => row.status + (row.student.late ? ", late" : "")),
    ...problems.flatMap((problem) => report.problems[problem].groups.map((info, index) => ofGroup(problem, info, index))),
  ];
}

// The grid is one stop for Tab, and the arrow keys move within it.
function moveFocus(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td, th");
  if (!step || !cell) return;
  event.preventDefault();
  const body = event.currentTarget;
  for (let [y, x] = [cell.parentNode.sectionRowIndex + step[0], cell.cellIndex + step[1]]; body.rows[y]?.cells[x]; y += step[0], x += step[1]) {
    const button = body.rows[y].cells[x].querySelector("button");
    if (button) {
      [event.target.tabIndex, button.tabIndex] = [-1, 0];
      return button.focus();
    }
  }
}

function drawGrid(id, title, shownRows, problems) {
  const columns = gridColumns(problems);
  const lines = shownRows.map((row) => {
    const results = row.results.filter((index) => index !== null).map((index) => report.results[index]);
    const tags = [row.status, row.student.late && "late", ...results.flatMap((result) => [result, ...result.groups]).map((part) => part.verdict)];
    const words = [row.student.name, row.student.id, row.student.email, row.student.section].join(" ").toLowerCase();
    return { row, words, tags: tags.filter(Boolean), node: html("tr", {}, columns.map((column) => column.cell(row))) };
  });
  const body = html("tbody", { keydown: moveFocus });
  const search = html("input", { type: "search", input: () => show() });
  const tags = [...new Set(lines.flatMap((line) => line.tags))].sort();
  const choice = html("select", { change: () => show() }, html("option", { value: "" }, "all"), tags.map((tag) => html("option", {}, tag)));
  const tally = html("span", { class: "faint", role: "status" });
  function show() {
    const typed = search.value.trim().toLowerCase();
    const kept = lines.filter((line) => line.words.includes(typed) && (!choice.value || line.tags.includes(choice.value)));
    body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    body.replaceChildren(...kept.map((line) => line.node));
    body.querySelector("button")?.setAttribute("tabindex", 0);
    tally.textContent = `${kept.length} of ${lines.length} shown. Arrow keys move, and Enter opens.`;
  }
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : (a > b) - (a < b));
  const headings = columns.map((column) => {
    const click = () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      lines.sort((a, b) => sign * compare(column.value(a.row), column.value(b.row)));
      show();
    };
    const heading = html("th", { scope: "col" }, html("button", { click }, html("small", {}, column.about), column.title));
    return heading;
  });
  show();
  section(id, title,
    html("div", { class: "controls" }, html("label", {}, "Find ", search), html("label", {}, "Show ", choice), tally),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body)));
}
