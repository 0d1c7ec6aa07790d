"use strict";
const embedded = (id) => JSON.parse(document.getElementById(id).textContent);
const { report, outcomes, kinds, runs: packedRuns, sources: packedSources, rows, summary, mistakes } = embedded("data");
report.results.forEach((result, index) => {
  result.cases = JSON.parse(packedRuns[index]).map(([outcome, cpu, wall, kib]) => ({ ...outcomes[outcome], cpu_ms: cpu / 1000, wall_ms: wall / 1000, memory_kib: kib }));
  if (packedSources[index].length) result.sources = packedSources[index];
});
const wording = embedded("wording");
rows.forEach((row, index) => Object.assign(row, wording.rows[index]));
const isClass = Boolean(report.class);

// Text only ever enters the page as a text node, with its control characters spelled out.
const spelledOut = (text) =>
  String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false) node.append(child instanceof Node ? child : spelledOut(child));
  }
  return node;
}

const SVG = document.querySelector("template").content.firstElementChild.namespaceURI;
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

const points = (value) => (value === null || value === undefined ? "–" : String(Math.round(value * 100) / 100));
const time = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${points(ms / 1000)} s`);
const memory = (kib) => `${(kib / 1024).toFixed(1)} MiB`;
const marked = (verdict) => `${{ AC: "✓", JE: "!", SKIP: "–" }[verdict] ?? "✗"} ${verdict}`;
const badge = (verdict) => html("span", { class: `verdict ${verdict}` }, marked(verdict));
const resultsOf = (problem) => report.results.filter((result) => result.problem === problem.problem);
const faint = (text) => html("p", { class: "faint" }, text);
// The second half of a double click would land on whatever has moved under the pointer.
const action = (text, act) => html("button", { class: "action", click: (event) => event.detail > 1 || act() }, text);
const counted = (number) => `${number} ${isClass ? "student" : "solution"}${number === 1 ? "" : "s"}`;

const judged = (row) => row.results.filter((index) => index !== null).map((index) => report.results[index]);
const resultOf = (row, problem) => judged(row).find((result) => result.problem === problem);
const rowByKey = new Map(rows.map((row) => [row.student.key, row]));
const rowOfResult = new Map(rows.flatMap((row) => judged(row).map((result) => [result, row])));
// With the id, since names repeat.
const fullName = ({ student: { name, id } }) => (!isClass ? id : id && id !== name ? `${name} (${id})` : name);

function section(id, title, ...children) {
  const node = html("section", { id, tabindex: -1 }, html("h2", {}, title), children);
  // Following the link would replace the view that the address holds.
  const click = (event) => {
    event.preventDefault();
    node.focus({ preventScroll: true });
    node.scrollIntoView();
  };
  document.getElementById("contents").append(html("a", { href: `#${id}`, click }, title));
  document.querySelector("main").append(node);
}

function table(label, headings, lines) {
  const head = html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))));
  const body = html("tbody", {}, lines.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))));
  return html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, html("table", {}, head, body));
}
