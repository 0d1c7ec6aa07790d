// A column's `value` is what it sorts by, and null is a blank.
function gridColumns(problems) {
  const plain = (title, value, text = value) => ({ title, value, cell: (row) => html("td", {}, text(row)) });
  const button = (row, wanted, text, kind) => opener({ open: "student", student: row.student.key, ...wanted }, text, { class: kind, tabindex: -1 });
  const who = {
    title: isClass ? "Student" : "Solution",
    value: (row) => row.student.name,
    cell: (row) => html("th", { scope: "row" }, button(row, {}, row.student.name, "link")),
  };
  const ofGroup = (problem, info, index) => {
    const outcome = (row) => {
      const result = resultOf(row, problem);
      return result && (result.score === null ? result : result.groups[index]);
    };
    const cell = (row) => {
      const look = outcome(row) && groupLook(outcome(row));
      return html("td", {}, look ? button(row, { problem, group: info.group }, look.text, `verdict ${look.kind}`) : "–");
    };
    const about = `${problem}, ${points(info.points)} points${info.hidden ? ", hidden" : ""}`;
    return { title: info.group || "cases", about, value: (row) => outcome(row)?.score ?? null, cell };
  };
  const ofRules = (problem) => {
    const text = (result) => (breaksRule(result) ? `⚑ ${signed(-deducted(result))}` : result?.rule_notes?.length ? "⚑ note" : null);
    const cell = (row) => html("td", {}, text(resultOf(row, problem)) && button(row, { problem }, text(resultOf(row, problem)), "verdict noted"));
    const value = (row) => (text(resultOf(row, problem)) ? -deducted(resultOf(row, problem)) : null);
    return rows.some((row) => value(row) !== null) ? [{ title: "Rules", about: problem, value, cell }] : [];
  };
  return [
    who,
    ...(isClass ? [plain("ID", (row) => row.student.id || null)] : []),
    plain("Total", (row) => row.total, (row) => points(row.total) + (judged(row).some(breaksRule) ? " ⚑" : "")),
    plain("Status", statusText),
    ...problems.map((index) => report.problems[index])
      .flatMap(({ problem, groups }) => [...groups.map((info, index) => ofGroup(problem, info, index)), ...ofRules(problem)]),
    ...partsOfTotal.map((part) => plain(part.title, part.value, (row) => partText(part, row))),
  ];
}

function legend() {
  const entry = (mark, meaning) => html("li", {}, mark, ` ${meaning}`);
  const noted = (mark) => html("span", { class: "verdict noted" }, mark);
  return html("ul", { id: "legend", class: "faint", "aria-label": "Legend" },
    wording.verdicts.map(([verdict, meaning]) => entry(badge(verdict), meaning)),
    report.results.some((result) => result.groups.some(isBlocked)) && entry(noted("⊘"), "earns nothing until another group is passed"),
    report.results.some((result) => breaksRule(result) || result.rule_notes?.length) && entry(noted("⚑"), "a rule cost points, or has a note"),
    entry("–", "nothing judged, or no score yet"));
}

// The letters that Unicode does not split into a base and an accent.
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
const searchWords = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{M}'‘’ʻʼ`]/gu, "").replace(/./g, (c) => PLAIN_LETTERS[c] ?? c).split(/[\s,.-]+/);

// A section's whole name means that section, though its words are in other names and ids too.
function sectionNamed(text) {
  const plain = (name) => searchWords(name).filter((word) => word && word !== "section").join(" ");
  return plain(text) ? sectionNames.find((name) => plain(name) === plain(text)) : undefined;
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
      // The headings and the names stay in place, and would cover the button.
      body.closest(".scroll").style.scrollPadding = `${body.previousSibling.offsetHeight + 4}px 4px 4px ${x ? body.rows[y].cells[0].offsetWidth + 4 : 0}px`;
      button.focus({ preventScroll: true });
      return button.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }
}

function drawGrid(id, title, shownRows, problems) {
  const columns = gridColumns(problems);
  const lines = shownRows.map((row) => {
    const parts = judged(row).flatMap((result) => [result, ...result.groups]);
    const tags = [row.status, row.student.late && "late", parts.some(breaksRule) && "broke a rule", ...parts.map((part) => part.verdict)];
    const words = searchWords([row.student.name, row.student.id, row.student.email, row.student.section].join(" ")).join(" ");
    return { row, words, tags: tags.filter(Boolean), node: html("tr", {}, columns.map((column) => column.cell(row))) };
  });
  const body = html("tbody", { keydown: moveFocus });
  const change = (name, value) => {
    remember({ [`${id}.${name}`]: value || undefined });
    show(currentView());
  };
  const cases = isClass ? null : caseList(id, shownRows, change);
  const search = html("input", { type: "search", input: () => change("find", search.value) });
  const tags = [...new Set(lines.flatMap((line) => line.tags))].sort();
  const choice = html("select", { change: () => change("show", choice.value) }, html("option", { value: "" }, "all"), tags.map((tag) => html("option", { value: tag }, tag)));
  const sectionChoice = html("select", { change: () => change("section", sectionChoice.value) },
    html("option", { value: "" }, "all"), sectionNames.map((name) => html("option", { value: name }, name)));
  const tally = html("span", { class: "faint", role: "status" });
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b, sign) => (a === null || b === null ? Number(a === null) - Number(b === null) : sign * (typeof a === "string" ? collator.compare(a, b) : a - b));
  // `sort` counts columns from 1, and is negative for a descending order.
  const headings = columns.map((column, index) => {
    const click = () => change("sort", headings[index].getAttribute("aria-sort") === "ascending" ? -(index + 1) : index + 1);
    return html("th", { scope: "col" }, html("button", { click }, html("small", {}, column.about), column.title));
  });
  let drawn;
  function show(view) {
    const [find, tag, sort, chosen] = ["find", "show", "sort", "section"].map((name) => view[`${id}.${name}`] ?? "");
    // Drawing the same rows again would lose the focus.
    if (drawn === (drawn = JSON.stringify([find, tag, sort, chosen, view[`${id}.cases`]]))) return;
    if (search.value !== find) search.value = find;
    choice.value = tags.includes(tag) ? tag : "";
    sectionChoice.value = sectionNames.includes(chosen) ? chosen : "";
    const named = sectionChoice.value ? undefined : sectionNamed(find);
    chooseSection(named ?? sectionChoice.value);
    const typed = named ? [] : searchWords(find);
    const found = lines.filter((line) => isInSection(line.row) && (typed.every((word) => line.words.includes(word)) || cases?.matches(line.row, typed)));
    cases?.show(view, typed);
    tags.forEach((name, index) => (choice.options[index + 1].text = `${name} (${found.filter((line) => line.tags.includes(name)).length})`));
    const kept = found.filter((line) => !choice.value || line.tags.includes(choice.value));
    const [at, sign] = [Math.abs(sort) - 1, Math.sign(sort)];
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[at]?.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    if (columns[at]) kept.sort((a, b) => compare(columns[at].value(a.row), columns[at].value(b.row), sign));
    body.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    body.replaceChildren(...kept.map((line) => line.node));
    body.querySelector("button")?.setAttribute("tabindex", 0);
    const statuses = [...Map.groupBy(kept, (line) => line.row.status)].map(([status, all]) => `${all.length} ${status}`).join(", ");
    tally.textContent = `${kept.length} of ${lines.length} shown${statuses && `: ${statuses}`}. Arrow keys move, and Enter opens.`;
  }
  followers.push(show);
  section(id, title,
    html("div", { class: "controls" }, html("label", {}, "Find ", search), html("label", {}, "Show ", choice),
      sectionNames.length > 0 && html("label", {}, "Section ", sectionChoice), tally),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, html("tr", {}, headings)), body)), cases?.node);
}
