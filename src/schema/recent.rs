//! A small least-recently-used cache, so that the same schema or pattern is not compiled again for every call.

use std::cell::RefCell;
use std::sync::Arc;

/// A cache of at most `capacity` entries, with the most recently used first.
pub struct Recent<Key, T> {
    entries: RefCell<Vec<(Key, Arc<T>)>>,
    capacity: usize,
}

impl<Key: PartialEq, T> Recent<Key, T> {
    pub const fn new(capacity: usize) -> Self {
        Self { entries: RefCell::new(Vec::new()), capacity }
    }

    pub fn get<E>(&self, key: Key, make: impl FnOnce(&Key) -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut entries = self.entries.borrow_mut();
        match entries.iter().position(|(known, _)| *known == key) {
            Some(place) => entries[..=place].rotate_right(1),
            None => {
                let made = Arc::new(make(&key)?);
                entries.truncate(self.capacity - 1);
                entries.insert(0, (key, made));
            }
        }
        Ok(Arc::clone(&entries[0].1))
    }
}
