const figure = (caption, ...children) => html("figure", {}, html("figcaption", {}, caption), children);

// Bars with their counts written out. `limit` is the edge, if any, at which a limit stands.
function histogram(counts, edgeLabel, limit) {
  const [left, top, height, width] = [18, 26, 130, 380 / counts.length];
  const x = (edge) => left + edge * width;
  const tallest = Math.max(1, ...counts);
  const bar = (count, index) => {
    const y = top + height * (1 - count / tallest);
    return count > 0 && [
      svg("rect", { x: x(index) + 1, y, width: width - 2, height: top + height - y, class: index >= limit ? "over" : null }),
      svg("text", { x: x(index + 0.5), y: y - 4, "text-anchor": "middle" }, count),
    ];
  };
  const edges = Array.from({ length: 6 }, (_, step) => step * 2);
  const spoken = counts.map((count, index) => `from ${edgeLabel(index)}: ${count}`).join(", ");
  return svg("svg", { viewBox: "0 0 416 178", role: "img", "aria-label": spoken },
    svg("line", { x1: left, x2: x(counts.length), y1: top + height, y2: top + height }),
    counts.map(bar),
    edges.map((edge) => svg("text", { x: x(edge), y: top + height + 15, "text-anchor": "middle" }, edgeLabel(edge))),
    limit && [
      svg("line", { x1: x(limit), x2: x(limit), y1: 14, y2: top + height, class: "limit" }),
      svg("text", { x: x(limit), y: 10, "text-anchor": "middle" }, "limit"),
    ]);
}

function binned(values, count, binOf) {
  const counts = Array(count).fill(0);
  values.forEach((value) => counts[Math.max(0, Math.min(count - 1, Math.floor(binOf(value))))]++);
  return counts;
}

function scoreChart(problem, results) {
  const scores = results.map((result) => result.score).filter((score) => score !== null).sort((a, b) => a - b);
  const best = (problem.points ?? scores.at(-1)) || 1;
  const median = scores.length ? (scores[scores.length >> 1] + scores[(scores.length - 1) >> 1]) / 2 : null;
  return figure(`${problem.problem}: scores (median ${points(median)})`,
    histogram(binned(scores, 10, (score) => (10 * score) / best), (edge) => points((best * edge) / 10)));
}

function timeChart(problem, results) {
  const tenths = (result) =>
    result.cases.some((run) => run.verdict === "TLE") ? 10
      : Math.min(9, (10 * result.cases.reduce((most, run) => Math.max(most, run.cpu_ms), 0)) / result.time_limit_ms);
  return figure(`${problem.problem}: slowest case, against ${time(problem.time_limit_ms)}`,
    histogram(binned(results, 11, tenths), (edge) => `${edge * 10}%`, 10));
}

function passRates(problem, results) {
  const rate = (run, index) => {
    const tried = results.map((result) => result.cases[index].verdict).filter((verdict) => verdict !== "SKIP");
    const passed = tried.filter((verdict) => verdict === "AC").length;
    return { name: run.case, passed, tried: tried.length, share: tried.length ? passed / tried.length : 1 };
  };
  const rates = (results[0]?.cases ?? []).map(rate).sort((a, b) => a.share - b.share).slice(0, 1000);
  const line = ({ name, passed, tried, share }) => [name, [html("meter", { value: share, "aria-hidden": true }), `${passed} of ${tried}`]];
  return figure(`${problem.problem}: pass rates, hardest first`, table("Pass rates", ["Case", "Passed"], rates.map(line)));
}

function drawCharts() {
  const ofProblem = (problem) => {
    const results = resultsOf(problem);
    const ran = results.filter((result) => result.cases.some((run) => run.verdict !== "SKIP"));
    return html("div", { class: "columns" }, scoreChart(problem, results), timeChart(problem, ran), passRates(problem, ran));
  };
  section("overview", "Overview", report.problems.map(ofProblem));
}

// Both axes are logarithmic, so that a growth exponent is a slope. Each line is named at its end.
function growthChart(caption, curves, value, show) {
  const measured = (curve) => curve.points.filter((point) => value(point) > 0);
  const all = curves.flatMap(measured);
  const axis = (values, from, to) => {
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const place = (number) => from + ((to - from) * Math.log(number / least)) / (Math.log(most / least) || 1);
    return { place, ticks: [0, 1, 2, 3, 4].map((step) => least * (most / least) ** (step / 4)) };
  };
  const [x, y] = [axis(all.map((point) => point.size), 70, 450), axis(all.map(value), 270, 15)];
  const ends = curves.filter((curve) => measured(curve).length).map((curve) => ({ curve, last: measured(curve).at(-1) }));
  let below = 0;
  const line = ({ curve, last }) => {
    const index = curves.indexOf(curve); // the same colour in every chart
    const stroke = `hsl(${215 + index * 137} 60% 48%)`;
    const path = measured(curve).map((point) => `${x.place(point.size)},${y.place(value(point))}`).join(" ");
    below = Math.max(below + 13, y.place(value(last)));
    return [
      svg("polyline", { points: path, fill: "none", stroke, "stroke-width": 2, "stroke-dasharray": ["none", "6 3", "2 3"][index % 3] }),
      svg("line", { x1: x.place(last.size), y1: y.place(value(last)), x2: 465, y2: below }),
      svg("text", { x: 468, y: below + 4 }, curve.solution + (last.verdict === "AC" ? "" : ` (${last.verdict})`)),
    ];
  };
  const lines = ends.sort((a, b) => value(b.last) - value(a.last)).map(line);
  return all.length > 0 && figure(caption, svg("svg", { viewBox: `0 0 640 ${Math.max(310, below + 10)}`, role: "img", "aria-label": caption },
    y.ticks.map((tick) => [
      svg("line", { x1: 70, x2: 450, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: 64, y: y.place(tick) + 4, "text-anchor": "end" }, show(tick)),
    ]),
    x.ticks.map((tick) => svg("text", { x: x.place(tick), y: 288, "text-anchor": "middle" }, Math.round(tick))),
    svg("text", { x: 260, y: 304, "text-anchor": "middle" }, "size"),
    lines));
}

function drawScaling() {
  const line = (curve, index) => {
    const last = curve.points.at(-1);
    const reached = last ? [last.size, badge(last.verdict), time(last.cpu_ms), memory(last.memory_kib)] : ["–", curve.message, "–", "–"];
    return [index + 1, curve.solution, ...reached, points(curve.time_exponent), points(curve.memory_exponent)];
  };
  section("scaling", "How solutions scale",
    html("div", { class: "columns" },
      growthChart("CPU time", report.scaling, (point) => point.cpu_ms, time),
      growthChart("Peak memory", report.scaling, (point) => point.memory_kib, memory)),
    table("Scaling", ["Rank", "Solution", "Size", "Verdict", "Time", "Memory", "Time exponent", "Memory exponent"], report.scaling.map(line)));
}
