function listing(title, text, classOf = (_line, _number) => null, kind = null) {
  if (!text) return null;
  const lines = text.replace(/\n$/, "").split("\n").map((line, index) => html("span", { class: classOf(line, index + 1) }, line));
  return [title && html("h3", {}, title), html("pre", { class: kind, tabindex: 0 }, lines)];
}

function sources(result, passages = []) {
  const isShared = (file, line) => passages.some((at) => at.file === file && at.first_line <= line && line <= at.last_line);
  const isBroken = (source, line) => result.deductions?.some((at) => at.file === source.name && at.line === line);
  return (result.sources ?? []).map((source, file) =>
    listing(source.name, source.text, (_, line) => [isShared(file, line) && "shared", isBroken(source, line) && "broken"].filter(Boolean).join(" ") || null, "source"));
}

// The judge chooses a failure's sections, their titles and their order.
function evidence(run) {
  const draw = ([kind, text]) => {
    const [words, form] = kinds[kind];
    const title = words[0].toUpperCase() + words.slice(1);
    if (form === "advice") return html("p", {}, `${title}: ${text}`);
    return listing(title, text, (line) => (form === "difference" && { "-": "expected", "+": "printed" }[line[0]]) || null);
  };
  return [listing("Why", run.message), (run.sections ?? []).map(draw)];
}

const shellWord = (word) => (/^[\w./=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function repeating(result, run) {
  const reference = report.problems.find((problem) => problem.problem === result.problem)?.reference;
  return isFailure(run) && [
    reference && !isClass ? faint(`The reference is ${reference}.`) : null,
    result.repeat ? listing("Repeat with", `${result.repeat} --case${run.case.startsWith("-") ? "=" : " "}${shellWord(run.case)}`) : null,
  ];
}

function caseDetails(result, run, isOpen) {
  const isUnstable = result.unstable?.includes(run.case);
  // The address holds the case that a person has opened.
  const click = (event) => remember({ at: event.currentTarget.parentNode.open ? undefined : run.case });
  const remarks = [run.hidden && "hidden", run.reruns && "run again alone", isUnstable && "unstable"].filter(Boolean);
  const usage = run.verdict === "SKIP" ? [] : [`${time(run.cpu_ms)} CPU`, `${time(run.wall_ms)} wall`, memory(run.memory_kib)];
  if (run.value !== undefined) usage.unshift(`value ${run.value}`, `best ${run.best}`);
  if (run.instructions) usage.push(`${run.instructions.toLocaleString("en-US")} instructions`);
  return html("details", { open: isOpen ? "" : null },
    html("summary", { click }, badge(run.verdict), ` ${run.case} `, html("span", { class: "faint" }, [...usage, ...remarks].map((fact) => `· ${fact}`).join(" "))),
    evidence(run), repeating(result, run));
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

const rowLink = (row, wanted = {}) => opener({ open: "student", student: row.student.key, ...wanted }, fullName(row));
const isFailure = (run) => run.verdict !== "AC" && run.verdict !== "SKIP";
const wasTried = (result, run) => result.verdict !== "CE" && run.verdict !== "SKIP" && run.verdict !== "JE";
const isBlocked = (group) => group.blocked_by !== undefined && group.verdict !== "CE";
const groupName = (name) => (name ? `group ${name}` : "cases in no group");

// A group whose cases pass and which earns nothing must not look like a pass.
function groupLook(group) {
  if (!isBlocked(group)) return { kind: group.verdict, text: `${marked(group.verdict)} ${points(group.score)}` };
  const [kind, start] = isFailure(group) ? [group.verdict, marked(group.verdict)] : ["noted", "⊘"];
  return { kind, text: `${start} ${points(group.score)}, needs ${group.blocked_by}` };
}

// All of a result, or only the group or the case that the view names.
function resultDetails(result, view, beside = sources(result)) {
  const only = result.cases.find((run) => run.case === view.case);
  const group = result.score !== null && result.groups.length > 1 ? result.groups.find((known) => known.group === view.group) : undefined;
  const cases = result.verdict === "CE" ? [] : only ? [only] : result.cases.filter((run) => !group || (run.group ?? "") === group.group);
  const firstFailure = only ?? cases.find((run) => run.case === view.at) ?? cases.find(isFailure);
  const firstPage = Math.max(500, cases.indexOf(firstFailure) + 1);
  const [verdict, title] = only ? [only.verdict, `${result.problem}, case ${only.case}`]
    : group ? [group.verdict, `${result.problem}, ${groupName(group.group)}: ${points(group.score)} points`]
      : [result.verdict, `${result.problem}: ${points(result.score)} points`];
  const blocked = (group ? [group] : result.groups).filter(isBlocked);
  const rest = `All of ${result.problem}: ${marked(result.verdict)}, ${points(result.score)} points`;
  return html("div", { class: "columns" },
    html("div", {},
      html("h3", { class: "result" }, group && isBlocked(group) && !isFailure(group) ? html("span", { class: "verdict noted" }, "⊘") : badge(verdict), ` ${title}`),
      only || group ? html("p", {}, opener({ open: "student", student: view.student, problem: result.problem }, rest, { id: "rest" })) : null,
      blocked.map((one) => html("p", {}, `⊘ The ${groupName(one.group)} earns nothing until ${one.blocked_by} is passed.`)),
      ruleDetails(result),
      listing("Message", result.message),
      result.hint ? html("p", {}, `Hint: ${result.hint}`) : null,
      inPages(cases, (run) => caseDetails(result, run, run === firstFailure), firstPage)),
    html("div", { class: "beside" }, beside));
}

dialogs.set("student", (view) => {
  const row = rowByKey.get(view.student);
  if (!row) return null;
  const shown = judged(row).filter((result) => view.problem === undefined || result.problem === view.problem);
  return [
    isClass ? fullName(row) : row.student.name,
    isClass && totalDetails(row),
    aliases.has(row) && html("p", {}, opener({ open: "mark", student: addressOnDesk(row) }, "Mark and comment")),
    html("ul", {}, row.remarks.map((note) => html("li", {}, note))),
    shown.length < judged(row).length && html("p", {}, opener({ open: "student", student: view.student }, "Every problem")),
    shown.map((result) => resultDetails(result, view)),
  ];
});

dialogs.set("case", (view) => {
  const runs = resultsOf(view).filter((result) => isInSection(rowOfResult.get(result))).map((result) => ({ result, run: result.cases.find((run) => run.case === view.case) })).filter(({ run }) => run);
  const tried = runs.filter(({ result, run }) => wasTried(result, run));
  const failed = tried.filter(({ run }) => isFailure(run));
  const line = ({ result, run }) =>
    html("li", {}, badge(run.verdict), " ", rowLink(rowOfResult.get(result), { problem: view.problem, case: view.case }), ` ${run.message.split("\n")[0]}`);
  return runs.length > 0 && [
    `${view.problem}, case ${view.case}`,
    html("p", {}, `Failed by ${failed.length} of the ${counted(tried.length)} judged on it.`),
    html("ul", { class: "failed" }, failed.map(line)),
  ];
});
