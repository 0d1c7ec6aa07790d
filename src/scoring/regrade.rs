//! Matching the rows of two gradings of one class.

use std::collections::HashMap;

use super::gradebook::Row;
use super::tidy;

pub struct Matched<'a> {
    /// Each new row, after the same student's earlier one.
    pub rows: Vec<(Option<&'a Row>, &'a Row)>,
    pub gone: Vec<&'a Row>,
}

pub fn matched<'a>(old: &'a [Row], new: &'a [Row]) -> Matched<'a> {
    let mut earlier: HashMap<&str, &Row> = old.iter().map(|row| (&*row.student.key, row)).collect();
    let by_key: Vec<_> = new.iter().map(|row| earlier.remove(&*row.student.key)).collect();
    // A roster that is given later changes names, and so keys.
    let mut by_id: HashMap<&str, &Row> = earlier
        .into_values()
        .map(|row| (if row.student.id.is_empty() { &*row.student.key } else { &*row.student.id }, row))
        .collect();
    let pair =
        |(row, before): (&'a Row, Option<&'a Row>)| (before.or_else(|| by_id.remove(&*row.student.id)), row);
    Matched { rows: new.iter().zip(by_key).map(pair).collect(), gone: by_id.into_values().collect() }
}

/// The rows whose total is not what it was, each after that earlier total.
pub fn changed<'a>(old: &'a [Row], new: &'a [Row]) -> Vec<(Option<f64>, &'a Row)> {
    let totals =
        matched(old, new).rows.into_iter().map(|(before, row)| (before.and_then(|it| it.total), row));
    totals.filter(|(before, row)| before.map(tidy) != row.total.map(tidy)).collect()
}
