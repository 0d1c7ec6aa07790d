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

// Both axes are logarithmic, so that a growth exponent is a slope. Each line is named at its end.
function growthChart(title, value, show, exponent) {
  const curves = report.scaling;
  const measured = (curve) => curve.points.filter((point) => value(point) > 0 && point.size > 0);
  const all = curves.flatMap(measured);
  if (!all.length) return null;
  const [x, y] = [logAxis(all.map((point) => point.size), 70, 430, 36), logAxis(all.map(value), 270, 15, 17)];
  const ends = curves.filter((curve) => measured(curve).length).map((curve) => ({ curve, last: measured(curve).at(-1) }));
  const label = ({ curve, last }) =>
    `${curve.solution}: ${exponent(curve) === null ? "no fit" : `n^${exponent(curve).toFixed(2)}`}${last.verdict === "AC" ? "" : ` (${last.verdict})`}`;
  let below = 0;
  const line = ({ curve, last }) => {
    const index = curves.indexOf(curve); // the same colour in every chart
    const stroke = `hsl(${215 + index * 137} 60% 48%)`;
    const path = measured(curve).map((point) => `${x.place(point.size)},${y.place(value(point))}`).join(" ");
    below = Math.max(below + 17, y.place(value(last)));
    return [
      svg("polyline", { points: path, fill: "none", stroke, "stroke-width": 2, "stroke-dasharray": ["none", "6 3", "2 3"][index % 3] }),
      svg("line", { x1: x.place(last.size), y1: y.place(value(last)), x2: 445, y2: below }),
      svg("circle", { cx: 445, cy: below, r: 3, fill: stroke }),
      svg("text", { x: 452, y: below + 4, class: "label" }, label({ curve, last })),
    ];
  };
  const lines = ends.sort((a, b) => value(b.last) - value(a.last)).map(line);
  const width = Math.max(640, ...ends.map((end) => 460 + 7.5 * label(end).length));
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  const plot = svg("svg", { viewBox: `0 0 ${width} ${Math.max(312, below + 10)}`, role: "img", "aria-label": title },
    y.ticks.map((tick) => [
      svg("line", { x1: 70, x2: 430, y1: y.place(tick), y2: y.place(tick) }),
      svg("text", { x: 64, y: y.place(tick) + 4, "text-anchor": "end", class: "tick" }, show(tick)),
    ]),
    x.ticks.map((tick) => svg("text", { x: x.place(tick), y: 288, "text-anchor": "middle", class: "tick" }, short.format(tick))),
    svg("text", { x: 250, y: 306, "text-anchor": "middle" }, "size, n"),
    lines);
  return figure(`${title}, on logarithmic axes`, html("div", { class: "plot", tabindex: 0 }, plot));
}

function drawScaling() {
  const line = (curve, index) => {
    const last = curve.points.at(-1);
    const reached = last ? [last.size, badge(last.verdict), time(last.cpu_ms), memory(last.memory_kib)] : ["–", curve.message, "–", "–"];
    return [index + 1, curve.solution, ...reached, points(curve.time_exponent), points(curve.memory_exponent)];
  };
  section("scaling", "How solutions scale",
    table("Scaling", ["Rank", "Solution", "Size", "Verdict", "Time", "Memory", "Time exponent", "Memory exponent"], report.scaling.map(line)),
    html("div", { class: "columns" },
      growthChart("CPU time", (point) => point.cpu_ms, (ms) => (ms < 1000 ? `${ms} ms` : time(ms)), (curve) => curve.time_exponent),
      growthChart("Peak memory", (point) => point.memory_kib / 1024, (mib) => `${mib} MiB`, (curve) => curve.memory_exponent)),
    faint("An exponent is fitted to the growth above start-up. Where noise could explain that growth, there is no fit."));
}
