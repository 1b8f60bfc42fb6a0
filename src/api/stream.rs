use std::sync::Arc;

use serde_json::Value;

use super::repair::{Error, Repaired, repair_output};
use crate::json::{self, parse_strict};
use crate::repair::{Finish, Options, Output, Stream};
use crate::schema::Schema;

/// A value while the model is still writing it. The time for all chunks together is linear in the text.
///
/// ```
/// # use llmend::{Finish, Options, RepairStream, Schema};
/// let mut stream = RepairStream::new(Schema::any(), Options::default());
/// assert_eq!(stream.push("Sure: {city: 'Os").unwrap()["city"], "Os");
/// assert_eq!(stream.push("lo'}").unwrap()["city"], "Oslo");
/// assert!(!stream.end(Finish::Stopped)?.is_truncated);
/// # Ok::<(), llmend::Error>(())
/// ```
pub struct RepairStream {
    core: Stream,
    /// A list whose only item is the value that the core's changes have built.
    holder: Value,
    /// The parent and the key of each container, by its number less one. Number 0 is the holder.
    places: Vec<(usize, String)>,
    /// The parent and the key of the string that text is appended to.
    last: (usize, String),
    /// A whole repair's value, which is shown until the text goes on.
    settled: Option<Value>,
}

impl RepairStream {
    /// Takes a [`Schema`], or an `Arc` of one that other streams share.
    pub fn new(schema: impl Into<Arc<Schema>>, options: Options) -> Self {
        let core = Stream::new(schema.into(), Options { output: Output::Text, ..options });
        Self { core, holder: Value::Array(Vec::new()), places: Vec::new(), last: Default::default(), settled: None }
    }

    /// Returns the value so far. It is for display: it is not validated, and later text may take any of it back.
    pub fn push(&mut self, chunk: &str) -> Option<&Value> {
        // Past the limit, `end` refuses whatever follows.
        if self.core.text.len() <= self.core.options.max_input_bytes
            && let Some(changes) = self.core.push("", chunk)
            && let Ok(changes) = parse_strict(&changes)
        {
            changes.root().children().for_each(|change| _ = self.apply(change));
        }
        self.settled.as_ref().or(self.holder.get(0))
    }

    /// Gives what [`repair_output`] gives for the whole text. [`Finish::Unknown`] keeps the options' finish reason.
    pub fn end(mut self, finish_reason: Finish) -> Result<Repaired, Error> {
        if finish_reason != Finish::Unknown {
            self.core.options.finish_reason = finish_reason;
        }
        repair_output(&self.core.text, &self.core.schema, &self.core.options)
    }

    /// `src/repair/stream/changes.rs` lists the changes. What a [`Value`] cannot hold, such as `1e999`, is shown as null.
    fn apply(&mut self, change: json::Value) -> Option<()> {
        let mut parts = change.children();
        match &*parts.next()?.characters() {
            "plain" => {}
            "unsettle" => self.settled = None,
            "settle" => {
                let repaired = repair_output(&self.core.text, &self.core.schema, &self.core.options);
                self.settled = Some(repaired.ok()?.data().ok()?);
            }
            "append" => {
                let Value::String(text) = at(&mut self.holder, &self.places, &self.last)? else { return None };
                text.push_str(&parts.next()?.characters());
            }
            kind => {
                let (number, key) = (parts.next()?.json().parse::<usize>().ok()?, parts.next()?);
                let key = if key.kind() == json::Kind::String { key.characters() } else { key.json().into() };
                self.last = (number, key.to_string());
                self.places.extend((kind == "open").then(|| self.last.clone()));
                let value = parts.next().map(|value| serde_json::from_str(value.json()).unwrap_or_default());
                match (container(&mut self.holder, &self.places, number)?, value) {
                    (Value::Object(members), Some(value)) => _ = members.insert(key.into_owned(), value),
                    (Value::Object(members), None) => _ = members.remove(&*key),
                    // Only a list's last item ever changes.
                    (Value::Array(items), value) => {
                        items.truncate(key.parse().ok()?);
                        items.extend(value);
                    }
                    _ => {}
                }
            }
        }
        Some(())
    }
}

fn container<'v>(holder: &'v mut Value, places: &[(usize, String)], number: usize) -> Option<&'v mut Value> {
    if number == 0 { Some(holder) } else { at(holder, places, places.get(number - 1)?) }
}

fn at<'v>(holder: &'v mut Value, places: &[(usize, String)], (parent, key): &(usize, String)) -> Option<&'v mut Value> {
    match container(holder, places, *parent)? {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        object => object.get_mut(key),
    }
}
