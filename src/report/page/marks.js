// What stands between the tests' score and the total: rules, the teacher's marks, and lateness.
const signed = (value) => (value ? `${value > 0 ? "+" : "−"}${points(Math.abs(value))}` : "0");
const deducted = (result) => (result?.deductions ?? []).reduce((sum, deduction) => sum + deduction.points, 0);
const breaksRule = (result) => result?.deductions?.length > 0;

// Only the parts that this class uses. A null value is a blank.
const partsOfTotal = (() => {
  const marks = (row) => row.student.marks ?? {};
  const manual = (report.class?.manual_parts ?? []).map((part, index) =>
    ({ title: `${part.name} /${points(part.points)}`, value: (row) => marks(row).parts?.[index] ?? null, show: points }));
  const others = [
    { title: "Adjustment", value: (row) => marks(row).adjust || null, show: signed },
    { title: "Late penalty", value: (row) => -row.breakdown.penalty || null, show: signed },
    { title: "Override", value: (row) => marks(row).override ?? null, show: points },
  ];
  const parts = [...manual, ...others.filter((part) => rows.some((row) => part.value(row) !== null))];
  return parts.length ? [{ title: "Automatic", value: (row) => row.automatic, show: points }, ...parts] : [];
})();

const partText = (part, row) => (part.value(row) === null ? "–" : part.show(part.value(row)));
const statusText = (row) => [row.status, row.lateness].filter(Boolean).join(", ");

function totalDetails(row) {
  const { extension, comment } = row.student.marks ?? {};
  const parts = partsOfTotal.filter((part) => part.value(row) !== null).map((part) => `${part.title}: ${partText(part, row)}`);
  const facts = [statusText(row), ...parts, extension && `Extension in days: ${points(extension)}`].filter(Boolean);
  return [html("p", { id: "total" }, html("strong", {}, `Total: ${points(row.total)}`), ` · ${facts.join(" · ")}`), comment ? html("p", {}, `Comment: ${comment}`) : null];
}

function ruleDetails(result) {
  const deduction = ({ rule, points: cost, file, line, message }) => {
    const quoted = result.sources?.find((source) => source.name === file)?.text.split("\n")[line - 1];
    const place = file ? ` (${file}${line ? `:${line}` : ""})` : "";
    return html("li", {}, html("span", { class: "verdict noted" }, `⚑ ${signed(-cost)}`), ` ${rule}${place}`,
      listing(null, message), listing(null, quoted, () => "broken"));
  };
  const items = [...(result.deductions ?? []).map(deduction), ...(result.rule_notes ?? []).map((note) => html("li", {}, note))];
  return items.length > 0 && [html("h3", {}, "Rules"), html("ul", { class: "rules" }, items)];
}
