//! Which stretches to try removing from a sequence that is being shrunk.

use std::ops::Range;

/// The whole, then halves, quarters and so on down to single items.
pub fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let widths =
        std::iter::successors(Some(length.max(1)), |&width| (width > 1).then_some(width.div_ceil(2)));
    widths
        .flat_map(move |width| (0..length).step_by(width).map(move |start| start..length.min(start + width)))
}

pub fn without<T: Clone>(items: &[T], stretch: Range<usize>) -> Vec<T> {
    [&items[..stretch.start], &items[stretch.end..]].concat()
}
