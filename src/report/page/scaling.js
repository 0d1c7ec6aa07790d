// A logarithmic axis that starts and ends on a round number. Its ticks are at least `room` apart.
function logAxis(values, from, to, room) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const steps = most / least > 200 ? [1] : [1, 2, 5];
  const round = [];
  for (let power = Math.floor(Math.log10(least)) - 1; power <= Math.ceil(Math.log10(most)); power++) {
    round.push(...steps.map((step) => Number(`${step}e${power}`)));
  }
  const ticks = round.slice(round.findLastIndex((tick) => tick <= least), round.findIndex((tick) => tick >= most) + 1);
  const span = Math.log(ticks.at(-1) / ticks[0]) || 1;
  const place = (number) => from + ((to - from) * Math.log(number / ticks[0])) / span;
  const spaced = (kept, tick) => (kept.length && Math.abs(place(tick) - place(kept.at(-1))) < room ? kept : [...kept, tick]);
  return { ticks: ticks.reduce(spaced, []), place };
}

const wasKilled = (point) => point.verdict === "TLE" || point.verdict === "MLE";

// Both axes are logarithmic, so that a growth exponent is a slope. Names are text below the plot, which can wrap.
function growthChart(title, value, show, exponent) {
  const measured = (curve) => curve.points.filter((point) => value(point) > 0 && point.size > 0);
  const all = report.scaling.flatMap(measured);
  if (!all.length) return null;
  const [x, y] = [logAxis(all.map((point) => point.size), 62, 322, 36), logAxis(all.map(value), 210, 12, 17)];
  // A curve has the same look in every chart.
  const look = (index) => ({ stroke: `hsl(${215 + index * 137} 60% 48%)`, fill: "none", "stroke-width": 2, "stroke-dasharray": ["none", "6 3", "2 3"][index % 3] });
  const line = (curve, index) => [
    svg("polyline", { points: measured(curve).filter((point) => !wasKilled(point)).map((point) => `${x.place(point.size)},${y.place(value(point))}`).join(" "), ...look(index) }),
    measured(curve).map((point) => wasKilled(point)
      ? svg("path", { class: "killed", d: `M${x.place(point.size) - 4},${y.place(value(point)) - 4}l8,8m0,-8l-8,8`, ...look(index), "stroke-dasharray": "none" })
      : svg("circle", { cx: x.place(point.size), cy: y.place(value(point)), r: 2, fill: look(index).stroke })),
  ];
  const name = (curve, index) => measured(curve).length > 0 &&
    html("li", { class: "label" }, svg("svg", { viewBox: "0 0 24 8", "aria-hidden": true }, svg("path", { d: "M0,4h24", ...look(index) })),
      ` ${curve.solution}: ${exponent(curve) === null ? "no fit" : `n^${exponent(curve).toFixed(2)}`}`);
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  const plot = svg("svg", { viewBox: "0 0 340 250", class: "plot", role: "img", "aria-label": title },
    y.ticks.map((tick) => [
      svg("line", { x1: 62, x2: 322, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: 57, y: y.place(tick) + 4, "text-anchor": "end", class: "tick" }, show(tick)),
    ]),
    x.ticks.map((tick) => svg("text", { x: x.place(tick), y: 228, "text-anchor": "middle", class: "tick" }, short.format(tick))),
    svg("text", { x: 192, y: 245, "text-anchor": "middle" }, "size, n"),
    report.scaling.map(line));
  return figure(`${title}, on logarithmic axes`, plot, html("ul", { class: "curves" }, report.scaling.map(name)),
    all.some(wasKilled) && faint("A cross is a run that passed a limit. It may have been killed, and is no part of a curve."));
}

function drawScaling() {
  const line = (curve, index) => {
    const [passed, last] = [curve.points.findLast((point) => point.verdict === "AC"), curve.points.at(-1)];
    const reached = passed ? [passed.size, time(passed.cpu_ms), memory(passed.memory_kib)] : ["–", "–", "–"];
    const then = last && last !== passed ? [badge(last.verdict), ` at ${last.size}`] : curve.message;
    return [index + 1, html("span", { class: "name" }, curve.solution), ...reached, points(curve.time_exponent), points(curve.memory_exponent), then];
  };
  section("scaling", "How solutions scale",
    table("Scaling", ["Rank", "Solution", "Passes size", "Time", "Memory", "Time exponent", "Memory exponent", "Then"], report.scaling.map(line)),
    html("div", { class: "columns" },
      growthChart("CPU time", (point) => point.cpu_ms, (ms) => (ms < 1000 ? `${ms} ms` : time(ms)), (curve) => curve.time_exponent),
      growthChart("Peak memory", (point) => point.memory_kib / 1024, (mib) => `${mib} MiB`, (curve) => curve.memory_exponent)),
    faint("An exponent is fitted to the growth above start-up. Where noise could explain that growth, there is no fit."));
}
