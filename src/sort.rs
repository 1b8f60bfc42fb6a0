//! The sort that the crate uses. The standard library's would add several kilobytes to `llmend/lite` for each caller.

use std::cmp::Ordering;
use std::ops::Range;

/// A stable sort.
pub fn sort_by<T>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = sorted_places(0..items.len(), &|one, other| compare(&items[one], &items[other]));
    let mut unplaced = Vec::from_iter(items.drain(..).map(Some));
    items.extend(order.into_iter().filter_map(|place| unplaced[place].take()));
}

/// Merge-sorts the indices in `places`. It is not generic, so it is compiled only once.
fn sorted_places(places: Range<usize>, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if places.len() < 2 {
        return places.collect();
    }
    let middle = places.start.midpoint(places.end);
    let mut later = sorted_places(middle..places.end, compare).into_iter().peekable();
    let mut merged = Vec::with_capacity(places.len());
    for place in sorted_places(places.start..middle, compare) {
        merged.extend(std::iter::from_fn(|| later.next_if(|&other| compare(other, place).is_lt())));
        merged.push(place);
    }
    merged.extend(later);
    merged
}
