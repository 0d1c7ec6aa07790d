// A run's cases, which the grid's Find narrows too.
const nameWords = (run) => searchWords(run.case).join(" ");

/** @returns {{node: HTMLElement, matches: (row, typed: string[]) => boolean, show: (view, typed: string[]) => void}} */
function caseList(id, shownRows, change) {
  const all = shownRows.flatMap((row) => {
    const own = searchWords(row.student.name).join(" ");
    return judged(row).filter((result) => result.verdict !== "CE").flatMap((result) => result.cases.map((run) => ({ row, result, run, words: `${own} ${nameWords(run)}` })));
  });
  const isFound = (entry, typed) => typed.every((word) => entry.words.includes(word));
  const isNew = ({ run }) => isFailure(run) && !run.known_failure;
  const hasFailures = all.some(({ run }) => isFailure(run));
  const only = html("input", { type: "checkbox", change: () => change("cases", only.checked ? "failed" : "all") });
  const [tally, list] = [html("span"), html("div", { class: "failed" })];
  const line = ({ row, result, run }) =>
    html("p", {}, badge(run.verdict), " ", opener({ open: "student", student: row.student.key, problem: result.problem, case: run.case }, run.case),
      html("span", { class: "faint" }, [shownRows.length > 1 && result.solution, run.known_failure && "known", run.message.split("\n")[0]].filter(Boolean).map((fact) => ` · ${fact}`)));
  const show = (view, typed) => {
    only.checked = (view[`${id}.cases`] ?? (hasFailures ? "failed" : "all")) === "failed";
    const found = all.filter((entry) => isFound(entry, typed));
    const failed = found.filter(({ run }) => isFailure(run)).sort((a, b) => Number(isNew(b)) - Number(isNew(a)));
    tally.textContent = ` Only failures (${failed.length} of ${found.length} cases)`;
    list.replaceChildren(...inPages(only.checked ? failed : found, line, 100));
  };
  const node = html("div", { class: "cases" }, html("h3", {}, "Cases"), html("label", {}, only, tally), list);
  return { node, show, matches: (row, typed) => all.some((entry) => entry.row === row && isFound(entry, typed)) };
}
