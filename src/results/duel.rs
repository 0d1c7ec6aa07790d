//! Two solutions of a problem with an `objective`, case by case.

use std::collections::HashMap;
use std::fmt;

use super::change::ChangeKind;
use super::document::SolutionResult;
use crate::model::objective::Objective;
use crate::text::count;

/// If each difference is as likely to go either way, their sum passes this many of its spreads about once in 70 tries.
/// It takes five cases to get there.
const BEYOND_CHANCE: f64 = 2.2;

/// From the point of view of the second, on the cases where both have a value.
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
        let earlier =
            HashMap::<_, _>::from_iter(first.cases.iter().filter_map(|it| Some((&it.case, it.value?))));
        let pairs = second.cases.iter().filter_map(|it| Some((&it.case, *earlier.get(&it.case)?, it.value?)));
        let mut duel = Self::default();
        for (case, old, new) in pairs {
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

    /// `None` where every case is a tie.
    pub fn outcome(&self) -> Option<ChangeKind> {
        let (sum, squares) =
            self.gains.iter().fold((0.0, 0.0), |(sum, squares), it| (sum + it, squares + it * it));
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
    use crate::results::document::CaseResult;

    #[test]
    fn noise_is_seldom_a_regression_and_a_steady_loss_is_one() {
        let (mut random, mut alarms) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
        for _ in 0..1000 {
            let mut run = |factor: f64| {
                let case = |at: i32| CaseResult {
                    case: at.to_string(),
                    value: Some(factor * 2f64.powi(at) * random.random_range(0.97..1.03)),
                    ..CaseResult::default()
                };
                SolutionResult { cases: (0..20).map(case).collect(), ..SolutionResult::default() }
            };
            let (old, same, worse) = (run(1.0), run(1.0), run(1.06));
            alarms += usize::from(Duel::of(Objective::Min, &old, &same).outcome() == Some(ChangeKind::Worse));
            assert_eq!(Duel::of(Objective::Min, &old, &worse).outcome(), Some(ChangeKind::Worse));
            assert_eq!(Duel::of(Objective::Max, &old, &worse).outcome(), Some(ChangeKind::Better));
        }
        assert!(alarms < 25, "{alarms}");
    }
}
