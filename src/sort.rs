//! The one sort. Each call of `slice::sort_by` is compiled anew, for several kilobytes.

use std::cmp::Ordering;

/// It is stable.
pub fn sort_by<T>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) {
    let order = sorted_places(items.len(), &|one, other| compare(&items[one], &items[other]));
    let mut unplaced = Vec::from_iter(items.drain(..).map(Some));
    items.extend(order.into_iter().filter_map(|place| unplaced[place].take()));
}

fn sorted_places(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places = Vec::from_iter(0..len);
    places.sort_unstable_by(|&one, &other| compare(one, other).then(one.cmp(&other)));
    places
}
