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

// Whom a chart counts. `whyNot` gives the reason to leave a result out, if there is one.
function sample(problem, whyNot) {
  const [kept, reasons] = [[], new Map()];
  for (const row of rows.filter(isInSection)) {
    const result = resultOf(row, problem.problem);
    if (!result && !isClass) continue;
    const reason = result ? whyNot(result) : row.status === "excused" ? "excused" : "with nothing judged";
    if (reason) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    else kept.push(result);
  }
  const left = [...reasons].map(([reason, number]) => `${number} ${reason}`).join(", ");
  return { kept, note: `Counts ${counted(kept.length)}${left ? `; leaves out ${left}` : ""}.` };
}

const whyUnscored = (result) => result.score === null && (result.verdict === "JE" ? "with a judge error" : "not run");
const whyNotRun = (result) =>
  result.verdict === "CE" ? "that did not compile" : !result.cases.some((run) => wasTried(result, run)) && (whyUnscored(result) || "not run");

function scoreChart(problem) {
  const { kept, note } = sample(problem, whyUnscored);
  const scores = kept.map((result) => result.score).sort((a, b) => a - b);
  const best = (problem.points ?? scores.at(-1)) || 1;
  const median = scores.length ? (scores[scores.length >> 1] + scores[(scores.length - 1) >> 1]) / 2 : null;
  return figure(`${problem.problem}: scores (median ${points(median)})`,
    histogram(binned(scores, 10, (score) => (10 * score) / best), (edge) => points((best * edge) / 10)),
    faint(note + (partsOfTotal.length ? " Scores are before marks and lateness." : "")));
}

function timeChart(problem) {
  const { kept, note } = sample(problem, whyNotRun);
  const limit = (result) => result.time_limit_ms || problem.time_limit_ms;
  const tenths = (result) =>
    result.cases.some((run) => run.verdict === "TLE") ? 10
      : Math.min(9, (10 * result.cases.reduce((most, run) => Math.max(most, run.cpu_ms), 0)) / limit(result));
  const languages = (ms) => [...new Set(kept.filter((result) => limit(result) === ms).map((result) => result.language))].filter(Boolean).sort().join(", ");
  const limits = [...new Set(kept.map(limit))].sort((a, b) => a - b).map((ms) => time(ms) + (languages(ms) && ` for ${languages(ms)}`));
  return figure(`${problem.problem}: slowest case, against its own limit`,
    histogram(binned(kept, 11, tenths), (edge) => `${edge * 10}%`, 10),
    faint(`${limits.length ? `100% is ${limits.join("; ")}. ` : ""}${note}`));
}

function passRates(problem) {
  const { kept, note } = sample(problem, whyNotRun);
  const byName = new Map();
  for (const result of kept) {
    for (const run of result.cases.filter((one) => wasTried(result, one))) {
      const { passed = 0, tried = 0 } = byName.get(run.case) ?? {};
      byName.set(run.case, { name: run.case, passed: passed + (run.verdict === "AC"), tried: tried + 1 });
    }
  }
  const rates = [...byName.values()].sort((a, b) => a.passed / a.tried - b.passed / b.tried);
  const line = ({ name, passed, tried }) => [
    opener({ open: "case", problem: problem.problem, case: name }, name),
    [html("meter", { value: passed / tried, "aria-hidden": true }), `${passed} of ${tried}`],
  ];
  const more = [
    rates.some((rate) => rate.tried < kept.length) && "A case leaves out those who were not judged on it.",
    rates.length > 1000 && "The hardest 1,000 cases are shown.",
  ];
  return figure(`${problem.problem}: pass rates, hardest first`,
    table("Pass rates", ["Case", "Passed"], rates.slice(0, 1000).map(line)), faint([note, ...more].filter(Boolean).join(" ")));
}

const MOST_PLOTTED = 8;

// Each solution is a line of marks, with a gap where its output was not valid.
function ratioChart(problem) {
  const results = resultsOf(problem).filter((result) => result.score !== null).sort((a, b) => b.score - a.score).slice(0, MOST_PLOTTED);
  const ratio = ({ value, best }) => (value === best ? 1 : Math.min(2, problem.objective === "min" ? best / value : value / best));
  const valued = (result) => [...result.cases.entries()].filter(([, run]) => run.value !== undefined);
  const ratios = results.flatMap((result) => valued(result).map(([, run]) => ratio(run)));
  const [low, high] = [ratios.reduce((a, b) => Math.min(a, b), 0.99), ratios.reduce((a, b) => Math.max(a, b), 1)];
  const x = (at) => 48 + (350 * (at + 0.5)) / results[0].cases.length;
  const y = (value) => 150 - (135 * (value - low)) / (high - low);
  const mark = (index) => [..."●■▲◆○□△◇"][index];
  const plotted = (result, index) => valued(result).map(([at, run]) =>
    svg("text", { x: x(at), y: y(ratio(run)) + 4, "text-anchor": "middle", class: `series-${index}` }, mark(index),
      svg("title", {}, `${result.solution}, ${run.case}: ${run.value}`)));
  return ratios.length > 0 && figure(`${problem.problem}: ratio to the best, by case`,
    svg("svg", { viewBox: "0 0 416 178", role: "img", class: "ratios", "aria-label": "Each solution's ratio to the best" },
      [low, 1].map((value) => [svg("line", { x1: 44, x2: 400, y1: y(value), y2: y(value) }), svg("text", { x: 40, y: y(value) + 4, "text-anchor": "end" }, value.toFixed(3))]),
      results.map(plotted), svg("text", { x: 222, y: 172, "text-anchor": "middle" }, "cases, in order")),
    html("p", {}, results.map((result, index) => [html("span", { class: `series-${index}` }, mark(index)), ` ${result.student ?? result.solution} `])));
}

function drawCharts() {
  section("overview", "Overview",
    forSection(() => report.problems.map((problem) => html("div", { class: "columns" }, problem.objective ? ratioChart(problem) : null, scoreChart(problem), timeChart(problem), passRates(problem)))));
}
