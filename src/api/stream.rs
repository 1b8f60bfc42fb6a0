use std::sync::Arc;

use serde_json::Value;

use super::repair::{Error, Repaired, repair_output};
use crate::json::{LoneSurrogate, unescape};
use crate::repair::{Action, Finish, Options, Output, Slot, Stream, ViewChange};
use crate::schema::Schema;

/// Shows a value while the model is still writing it. The total time for all chunks is linear in the text.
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
    view: View,
    /// The result of repairing the whole text when a value last ended. It is shown until more text changes the view.
    settled: Option<Value>,
}

impl RepairStream {
    /// Takes a [`Schema`], or an `Arc` of one that other streams share.
    pub fn new(schema: impl Into<Arc<Schema>>, options: Options) -> Self {
        let core = Stream::new(schema.into(), Options { output: Output::Text, ..options });
        Self { core, view: View { holder: Value::Array(Vec::new()), path: Vec::new() }, settled: None }
    }

    /// Adds a chunk, and returns the value so far. Use that only for display: it is not validated, and later text may
    /// change any of it.
    pub fn push(&mut self, chunk: &str) -> Option<&Value> {
        // Past the limit, `end` refuses whatever follows.
        if self.core.text.len() <= self.core.options.max_input_bytes {
            let mut has_ended = false;
            for change in self.core.push(chunk, true) {
                match change.action {
                    Action::Unsettle => self.settled = None,
                    Action::Settle => has_ended = true,
                    _ => _ = self.view.apply(change),
                }
            }
            if has_ended
                && let Ok(repaired) = repair_output(&self.core.text, &self.core.schema, &self.core.options)
                && let Ok(data) = repaired.data()
            {
                self.settled = Some(data);
            }
        }
        self.settled.as_ref().or(self.view.holder.get(0))
    }

    /// Runs [`repair_output`] on the whole text. With [`Finish::Unknown`], the finish reason in the options is used.
    pub fn end(mut self, finish_reason: Finish) -> Result<Repaired, Error> {
        if finish_reason != Finish::Unknown {
            self.core.options.finish_reason = finish_reason;
        }
        repair_output(&self.core.text, &self.core.schema, &self.core.options)
    }
}

/// The value that the core's changes have built.
struct View {
    /// A list whose only item is that value.
    holder: Value,
    /// For each open container, the index or key that was last changed or named.
    path: Vec<(usize, String)>,
}

impl View {
    /// Applies one change. A value that [`Value`] cannot hold, such as `1e999`, is shown as null.
    fn apply(&mut self, ViewChange { action, slot, json }: ViewChange) -> Option<()> {
        let characters = || unescape(&json[1..json.len() - 1], LoneSurrogate::Replace);
        match action {
            Action::Name => self.turn_to(slot).1 = characters().into_owned(),
            Action::Set | Action::SetDate | Action::SetBigInt | Action::Open => {
                self.put(slot, Some(serde_json::from_str(json).unwrap_or_default()))?
            }
            Action::Remove => self.put(slot, None)?,
            Action::Append => {
                let Value::String(text) = at(&mut self.holder, &self.path)? else { return None };
                text.push_str(&characters());
            }
            Action::Unsettle | Action::Settle | Action::AllowPlain => {}
        }
        Some(())
    }

    fn turn_to(&mut self, Slot { depth, index }: Slot) -> &mut (usize, String) {
        self.path.resize_with(depth as usize + 1, Default::default);
        let step = &mut self.path[depth as usize];
        step.0 = index as usize;
        step
    }

    fn put(&mut self, slot: Slot, value: Option<Value>) -> Option<()> {
        self.turn_to(slot);
        let ((index, key), outer) = self.path.split_last()?;
        match (at(&mut self.holder, outer)?, value) {
            (Value::Object(members), Some(value)) => _ = members.insert(key.clone(), value),
            (Value::Object(members), None) => _ = members.remove(key),
            // Only a list's last item ever changes.
            (Value::Array(items), value) => {
                items.truncate(*index);
                items.extend(value);
            }
            _ => {}
        }
        Some(())
    }
}

fn at<'v>(holder: &'v mut Value, path: &[(usize, String)]) -> Option<&'v mut Value> {
    path.iter().try_fold(holder, |container, (index, key)| match container {
        Value::Array(items) => items.get_mut(*index),
        object => object.get_mut(key),
    })
}
