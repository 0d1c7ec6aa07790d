"use strict";
const { report, rows, summary } = JSON.parse(document.getElementById("data").textContent);
const isClass = Boolean(report.class);

// Text only ever enters the page as a text node, with its control characters spelled out.
const spelledOut = (text) =>
  String(text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null) node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) {
    if (child !== null && child !== undefined && child !== false) node.append(child instanceof Node ? child : spelledOut(child));
  }
  return node;
}

const SVG = document.getElementById("drawing").content.firstElementChild.namespaceURI;
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS(SVG, tag), attributes, children);

const points = (value) => (value === null || value === undefined ? "–" : String(Math.round(value * 100) / 100));
const time = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${points(ms / 1000)} s`);
const memory = (kib) => `${(kib / 1024).toFixed(1)} MiB`;
const marked = (verdict) => `${{ AC: "✓", JE: "!", SKIP: "–" }[verdict] ?? "✗"} ${verdict}`;
const badge = (verdict) => html("span", { class: `verdict ${verdict}` }, marked(verdict));
const resultsOf = (problem) => report.results.filter((result) => result.problem === problem.problem);

function section(id, title, ...children) {
  document.getElementById("contents").append(html("a", { href: `#${id}` }, title));
  document.querySelector("main").append(html("section", { id }, html("h2", {}, title), children));
}

function table(label, headings, lines) {
  const head = html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))));
  const body = html("tbody", {}, lines.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)))));
  return html("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": label }, html("table", {}, head, body));
}
