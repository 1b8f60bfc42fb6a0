//! Compiled schemas, by their text. Compiling one costs as much as hundreds of small repairs.

use std::cell::RefCell;
use std::rc::Rc;

use crate::schema::{Schema, SchemaError};

const CAPACITY: usize = 128;

struct Entry {
    json: String,
    is_guide: bool,
    schema: Rc<Schema>,
}

thread_local! {
    static ANY: Rc<Schema> = Rc::new(Schema::any());
    /// The one used last comes first.
    static ENTRIES: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

pub fn get(json: Option<String>, is_guide: bool) -> Result<Rc<Schema>, SchemaError> {
    let Some(json) = json else { return Ok(ANY.with(Rc::clone)) };
    ENTRIES.with_borrow_mut(|entries| {
        match entries.iter().position(|entry| entry.is_guide == is_guide && entry.json == json) {
            Some(place) => entries[..=place].rotate_right(1),
            None => {
                let schema = Rc::new(if is_guide { Schema::guide(&json) } else { Schema::new(&json) }?);
                entries.truncate(CAPACITY - 1);
                entries.insert(0, Entry { json, is_guide, schema });
            }
        }
        Ok(Rc::clone(&entries[0].schema))
    })
}
