//! Two solutions of a problem with an `objective`, case by case.

use std::collections::HashMap;
use std::fmt;

use super::change::ChangeKind;
use super::document::{CaseResult, SolutionResult};
use crate::model::objective::Objective;
use crate::model::verdict::Verdict;
use crate::text::count;

/// Wilcoxon's signed-rank test: if each difference is as likely to go either way, the sum of their signed ranks passes
/// this many of its spreads about once in 40 tries. It takes five cases to get there.
const BEYOND_CHANCE: f64 = 2.0;

/// From the point of view of the second, on the cases that both were judged on. An output that is not valid loses.
#[derive(Default)]
pub struct Duel {
    pub won: Vec<String>,
    pub lost: Vec<String>,
    pub ties: usize,
    /// Of the second's values to the first's, where neither is 0.
    log_ratios: Vec<f64>,
    /// From -1 to 1, and above 0 for a win.
    gains: Vec<f64>,
    pub totals: [f64; 2],
}

impl Duel {
    pub fn of(objective: Objective, first: &SolutionResult, second: &SolutionResult) -> Self {
        let judged = |it: &&CaseResult| !matches!(it.verdict, Verdict::Skip | Verdict::Je);
        let earlier =
            HashMap::<_, _>::from_iter(first.cases.iter().filter(judged).map(|it| (&it.case, it.rare.value)));
        let pairs = second
            .cases
            .iter()
            .filter(judged)
            .filter_map(|it| Some((&it.case, *earlier.get(&it.case)?, it.rare.value)));
        let mut duel = Self::default();
        for (case, old, new) in pairs {
            let (Some(old), Some(new)) = (old, new) else {
                duel.won.extend(new.map(|_| case.clone()));
                duel.lost.extend(old.map(|_| case.clone()));
                duel.ties += usize::from(old == new);
                continue;
            };
            let gain = (new - old) / (new + old) * if objective == Objective::Max { 1.0 } else { -1.0 };
            match () {
                () if new == old => duel.ties += 1,
                () if gain > 0.0 => duel.won.push(case.clone()),
                () => duel.lost.push(case.clone()),
            }
            duel.gains.extend((new != old).then_some(gain));
            duel.log_ratios.extend(Some((new / old).ln()).filter(|it| it.is_finite()));
            duel.totals = [duel.totals[0] + old, duel.totals[1] + new];
        }
        duel
    }

    /// By the values alone. `None` where none differs.
    pub fn outcome(&self) -> Option<ChangeKind> {
        let mut gains = self.gains.clone();
        gains.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        let ranks = gains.iter().zip(1..).map(|(gain, rank)| f64::from(rank).copysign(*gain));
        let (sum, squares) = ranks.fold((0.0, 0.0), |(sum, squares), it| (sum + it, squares + it * it));
        (!self.gains.is_empty()).then(|| match sum / f64::sqrt(squares) {
            spreads if spreads < -BEYOND_CHANCE => ChangeKind::Worse,
            spreads if spreads > BEYOND_CHANCE => ChangeKind::Better,
            _ => ChangeKind::Changed,
        })
    }
}

impl fmt::Display for Duel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let losses = format!("{} loss{}", self.lost.len(), if self.lost.len() == 1 { "" } else { "es" });
        write!(f, "{}, {}, {losses}", count(self.won.len(), "win"), count(self.ties, "tie"))?;
        match self.log_ratios.len() {
            0 => Ok(()),
            cases => {
                write!(f, "; mean ratio {:.4}", (self.log_ratios.iter().sum::<f64>() / cases as f64).exp())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::results::document::RareFields;

    #[test]
    fn noise_is_seldom_a_regression_and_a_steady_loss_is_one() {
        let (mut random, mut alarms) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..1000 {
            let mut run = |factor: f64| {
                let case = |at: i32| CaseResult {
                    case: at.to_string(),
                    verdict: Verdict::Ac,
                    rare: RareFields {
                        value: Some(factor * 2f64.powi(at) * random.random_range(0.97..1.03)),
                        ..RareFields::default()
                    }
                    .into(),
                    ..CaseResult::default()
                };
                SolutionResult { cases: (0..20).map(case).collect(), ..SolutionResult::default() }
            };
            let (old, same, worse) = (run(1.0), run(1.0), run(1.06));
            alarms += usize::from(Duel::of(Objective::Min, &old, &same).outcome() == Some(ChangeKind::Worse));
            assert_eq!(Duel::of(Objective::Min, &old, &worse).outcome(), Some(ChangeKind::Worse));
            let mut far_worse = worse.clone();
            far_worse.cases[0].rare.change(|it| it.value = Some(1e9));
            assert_eq!(Duel::of(Objective::Min, &old, &far_worse).outcome(), Some(ChangeKind::Worse));
            assert_eq!(Duel::of(Objective::Max, &old, &worse).outcome(), Some(ChangeKind::Better));
        }
        assert!(alarms < 40, "{alarms}");
    }
}
