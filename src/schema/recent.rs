//! A small cache, for what is compiled from text. Compiling a schema costs as much as hundreds of small repairs.

use std::cell::RefCell;
use std::sync::Arc;

/// The entry that was used last comes first.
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
