//! Choosing few inputs that together catch everyone who was caught.

use std::cmp::Reverse;
use std::collections::BTreeSet;

/// Indices of sets whose union is that of all, none of them needless. Of equals, the earlier is taken.
pub fn cover(sets: &[BTreeSet<usize>]) -> Vec<usize> {
    let mut left: BTreeSet<usize> = sets.iter().flatten().copied().collect();
    let mut chosen = Vec::new();
    while !left.is_empty()
        && let Some(best) = (0..sets.len()).min_by_key(|&set| Reverse(sets[set].intersection(&left).count()))
    {
        left.retain(|member| !sets[best].contains(member));
        chosen.push(best);
    }
    for set in chosen.clone() {
        let is_elsewhere = |member| chosen.iter().any(|&other| other != set && sets[other].contains(member));
        if sets[set].iter().all(is_elsewhere) {
            chosen.retain(|&other| other != set);
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_that_later_ones_make_needless_is_dropped() {
        let sets =
            [vec![1], vec![1, 2, 3, 4], vec![1, 2, 5], vec![3, 4, 6], vec![6]].map(BTreeSet::from_iter);
        assert_eq!(cover(&sets), [2, 3]);
        assert!(cover(&[]).is_empty());
    }
}
