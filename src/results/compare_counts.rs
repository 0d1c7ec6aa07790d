//! Whether two counts of instructions differ beyond noise.

use super::change::ChangeKind;
use super::counts::Count;
use super::document::Document;

/// For each case. A tiny one is nearly all start-up, which a longer path or one more `printf` changes.
const LEAST_DIFFERENCE: f64 = 10_000.0;

/// Of the total of some cases, each counted before and after.
pub fn direction(cases: &[[Count; 2]], tolerance: f64) -> Option<ChangeKind> {
    let [old, new] = totals(cases);
    let (kind, small, large) = match new.least > old.least {
        true => (ChangeKind::MoreInstructions, old, new),
        false => (ChangeKind::FewerInstructions, new, old),
    };
    // A program that draws random numbers strays further than its few counts show.
    let spread = (old.most - old.least) as f64 + (new.most - new.least) as f64;
    let noise = (small.most as f64 * tolerance).max(LEAST_DIFFERENCE * cases.len() as f64) + spread;
    (large.least.saturating_sub(small.most) as f64 > noise).then_some(kind)
}

pub fn totals(cases: &[[Count; 2]]) -> [Count; 2] {
    [0, 1].map(|side| cases.iter().map(|case| case[side]).fold(Count::default(), Count::plus))
}

/// Why time decides throughout, although a run has counts.
pub fn why_incomparable(old: &Document, new: &Document) -> Option<String> {
    let why = match (old.count_method, new.count_method) {
        (before, after) if before == after => return None,
        (Some(before), Some(after)) => {
            format!(
                "the earlier run counted with {before} and this one with {after}, which are not comparable"
            )
        }
        (None, _) => "the earlier run has no counts; make it again with --instructions".into(),
        (_, None) => "only the earlier run has counts; they come from --instructions".into(),
    };
    Some(format!("Time decides, since {why}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_must_pass_the_tolerance_the_floor_and_the_spread() {
        let exact = |old, new| direction(&[[old, new].map(Count::exactly)], 0.01);
        assert_eq!(exact(10_000_000, 10_110_000), Some(ChangeKind::MoreInstructions));
        assert_eq!(exact(10_110_000, 10_000_000), Some(ChangeKind::FewerInstructions));
        assert_eq!(exact(10_000_000, 10_090_000), None);
        assert_eq!(exact(150_000, 159_000), None);
        let unsteady = Count { least: 10_300_000, most: 10_600_000 };
        assert_eq!(direction(&[[Count::exactly(10_000_000), unsteady]], 0.01), None);
        assert!(direction(&[[Count::exactly(9_000_000), unsteady]], 0.01).is_some());
    }
}
