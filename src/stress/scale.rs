//! How each solution's time and memory grow with the generator's size.

use super::trial::{SAME_INPUT, Subject, answer, generated};
use crate::build::Failure;
use crate::builtin::Shape;
use crate::engine::{InputRequest, TestData};
use crate::judging::{CaseRunner, Worker};
use crate::model::error::{Error, Result, refuse};
use crate::model::problem::Solution;
use crate::model::verdict::Verdict;
use crate::results::document::{ScalePoint, Scaling};
use crate::text::units::millis;

/// Runs at each size, of which the fastest counts, since noise only adds time. A slow solution gets fewer.
const RUNS: usize = 5;
const SLOW_MS: f64 = 200.0;
/// Only the largest sizes are fitted, where the leading term has taken over.
const FITTED: usize = 4;
/// Any two points lie on a line, so it takes a third to show that the line is real.
const LEAST_FITTED: usize = 3;
const LARGEST_STANDARD_ERROR: f64 = 0.25;

/// What the same run may cost beyond its start-up.
#[derive(Clone, Copy)]
struct Noise {
    amount: f64,
    factor: f64,
}

/// In milliseconds. A busy neighbour can halve a machine's speed.
const TIME_NOISE: Noise = Noise { amount: 2.0, factor: 2.5 };
/// In KiB.
const MEMORY_NOISE: Noise = Noise { amount: 1024.0, factor: 1.5 };

type Input = (u64, Vec<u8>, Vec<u8>);

/// The solutions, best first: those that pass the largest size, and among them the fastest.
pub fn scale(
    data: &TestData,
    sizes: &[u64],
    seed: u64,
    tell: &(dyn Fn(&Scaling) + Sync),
) -> Result<Vec<Scaling>> {
    let runner = &data.engine.case_runner(data.problem)?;
    let inputs = data.engine.map(sizes, |worker, &size| {
        let request = InputRequest { shape: Shape::Worst, seed, size };
        let input = generated(data, worker, request)?;
        let answer = answer(data, worker, &input).map_err(|error| request.noted(error, &input))?;
        Ok((size, answer, input))
    })?;
    if inputs.len() > 1 && inputs.iter().all(|input| input.2 == inputs[0].2) {
        refuse!("{SAME_INPUT}");
    }
    let mut curves = data.engine.map(&data.problem.solutions, |worker, solution| {
        curve(data, runner, worker, solution, &inputs).inspect(tell)
    })?;
    let best = |curve: &Scaling| {
        let passed = curve.points.iter().take_while(|point| point.verdict == Verdict::Ac).last();
        passed.map_or((0.0, 0.0), |point| (-1.0 - point.size as f64, point.cpu_ms))
    };
    curves.sort_by(|a, b| best(a).partial_cmp(&best(b)).unwrap_or(std::cmp::Ordering::Equal));
    Ok(curves)
}

fn curve(
    data: &TestData,
    runner: &CaseRunner,
    worker: &mut Worker,
    solution: &Solution,
    inputs: &[Input],
) -> Result<Scaling> {
    let mut curve =
        Scaling { problem: data.problem.name.clone(), solution: solution.name.clone(), ..Scaling::default() };
    let subject = match Subject::new(data, runner, solution, worker) {
        Ok(subject) => subject,
        Err(Failure::Compile(_)) => return Ok(Scaling { message: "does not compile".into(), ..curve }),
        Err(Failure::MissingToolchain(message)) if data.problem.submissions.skip_missing_toolchain => {
            return Ok(Scaling { message, ..curve });
        }
        Err(Failure::Unsupported(message)) => return Ok(Scaling { message, ..curve }),
        Err(Failure::MissingToolchain(why) | Failure::Judge(why)) => return Err(Error::Judge(why)),
    };
    for (size, answer, input) in inputs {
        let mut runs: Vec<ScalePoint> = Vec::new();
        while runs.len() < RUNS
            && runs.iter().all(|run| run.verdict == Verdict::Ac && (run.cpu_ms < SLOW_MS || runs.len() < 3))
        {
            let attempt = subject.judge(worker, input, answer)?;
            let (verdict, usage) = (attempt.ruling.verdict, attempt.outcome.usage);
            runs.push(ScalePoint {
                size: *size,
                verdict,
                cpu_ms: millis(usage.cpu),
                memory_kib: usage.memory.as_kib(),
            });
        }
        runs.sort_by(|a, b| a.cpu_ms.total_cmp(&b.cpu_ms));
        let point = *runs.iter().find(|run| run.verdict != Verdict::Ac).unwrap_or(&runs[0]);
        curve.points.push(point);
        if point.verdict != Verdict::Ac {
            break;
        }
    }
    Ok(fitted(curve))
}

fn fitted(curve: Scaling) -> Scaling {
    let passed = || curve.points.iter().filter(|point| point.verdict == Verdict::Ac);
    let time = exponent(passed().map(|point| (point.size as f64, point.cpu_ms)).collect(), TIME_NOISE);
    let memory =
        exponent(passed().map(|point| (point.size as f64, point.memory_kib as f64)).collect(), MEMORY_NOISE);
    Scaling { time_exponent: time, memory_exponent: memory, ..curve }
}

/// The k of cost = start-up + a × size^k, by least squares on the logarithms. There is none unless the
/// costs rise clearly above start-up, at every step, and along a line.
fn exponent(points: Vec<(f64, f64)>, noise: Noise) -> Option<f64> {
    let unfitted = &points[..points.len().saturating_sub(LEAST_FITTED)];
    let mut smallest: Vec<f64> = unfitted.iter().take(3).map(|point| point.1).collect();
    smallest.sort_by(f64::total_cmp);
    let start_up = *smallest.get(smallest.len().saturating_sub(2))?;
    // A steep curve has few sizes between start-up and the limit, so those that it needs may lie lower.
    let least = |rank| noise.amount.max(start_up / if rank < LEAST_FITTED { 4.0 } else { 2.0 });
    let largest = points.iter().rev().take(FITTED).enumerate();
    let grown = largest.take_while(|(rank, point)| point.1 - start_up > least(*rank));
    let logs: Vec<(f64, f64)> = grown.map(|(_, (size, cost))| (size.ln(), (cost - start_up).ln())).collect();
    let rises = logs.is_sorted_by(|larger, smaller| larger.1 > smaller.1);
    if logs.len() < LEAST_FITTED || !rises || points.last()?.1 < start_up * noise.factor {
        return None;
    }
    let mean = |of: &dyn Fn(&(f64, f64)) -> f64| logs.iter().map(of).sum::<f64>() / logs.len() as f64;
    let (x, y) = (mean(&|point| point.0), mean(&|point| point.1));
    let spread = mean(&|point| (point.0 - x).powi(2));
    let slope = mean(&|point| (point.0 - x) * (point.1 - y)) / spread;
    let misfit = mean(&|point| (point.1 - y - slope * (point.0 - x)).powi(2));
    let error = (misfit / spread / (logs.len() - 2) as f64).sqrt();
    (error <= LARGEST_STANDARD_ERROR && slope > 3.0 * error).then_some((slope * 100.0).round() / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_tells_linear_from_quadratic() {
        let fit = |times: [f64; 8]| {
            let point = |(step, cpu_ms)| ScalePoint {
                size: 100u64 << step,
                // The last run was stopped, so its time says nothing.
                verdict: if step == 7 { Verdict::Tle } else { Verdict::Ac },
                cpu_ms,
                memory_kib: 9000,
            };
            let points = times.into_iter().enumerate().map(point).collect();
            let curve = fitted(Scaling { points, ..Scaling::default() });
            (curve.time_exponent.map(|power| (power * 4.0).round() / 4.0), curve.memory_exponent)
        };
        assert_eq!(fit([21.0, 20.6, 23.5, 32.0, 46.1, 69.3, 123.0, 3500.0]), (Some(1.0), None));
        assert_eq!(fit([1.1, 1.0, 1.9, 5.8, 21.5, 79.0, 331.0, 400.0]), (Some(2.0), None));
        assert_eq!(fit([20.4, 19.8, 21.0, 20.1, 22.3, 20.9, 21.7, 3500.0]), (None, None));
        for noise in [
            [1.0, 1.1, 1.0, 1.2, 1.0, 1.7, 2.4, 9.0],
            [20.0, 20.0, 21.0, 20.0, 33.0, 38.0, 41.0, 90.0],
            [20.0, 20.0, 21.0, 20.0, 20.0, 45.0, 90.0, 90.0],
            [20.0, 20.0, 21.0, 60.0, 45.0, 70.0, 62.0, 90.0],
        ] {
            assert_eq!(fit(noise), (None, None), "{noise:?}");
        }
    }

    #[test]
    fn the_exponent_is_found_beneath_any_start_up() {
        for (power, start_up) in [(1, 1.0), (1, 80.0), (2, 1.0), (3, 40.0)] {
            let cost = |size: f64| start_up + 900.0 * (size / 4096.0).powi(power);
            let found = exponent(
                (0..=12).map(|step| 2f64.powi(step)).map(|size| (size, cost(size))).collect(),
                TIME_NOISE,
            );
            assert!((found.unwrap() - f64::from(power)).abs() < 0.05, "{power}: {found:?}");
        }
        assert_eq!(exponent(vec![(1.0, 9.0), (10.0, 11.0), (100.0, 10.0), (1000.0, 12.0)], TIME_NOISE), None);
    }
}
