//! A JSON Schema, a zero byte and any text, in chunks: each change can be made, and valid JSON ends as its whole value.

#![no_main]

use llmend::internals::json::parse_strict;
use llmend::internals::repair::{Options, Stream, repair};
use llmend::internals::schema::Schema;
use llmend_fuzz::{invariants, step_for};
use serde_json::{Value, json};

/// The host's copy of the value.
struct View {
    holder: Value,
    /// A JSON Pointer to each container, by its number.
    containers: Vec<String>,
    last: String,
    /// How long the text was when the host was told to show a repair of it in place of the value.
    settled: Option<usize>,
}

impl View {
    /// `None` for a change to a container that has been replaced since.
    fn apply(&mut self, change: &Value, text_len: usize) -> Option<()> {
        let (kind, key) = (change[0].as_str().expect("a change has a kind"), &change[2]);
        if kind == "settle" || kind == "unsettle" {
            self.settled = (kind == "settle").then_some(text_len);
        }
        if kind == "append" {
            let Value::String(text) = self.holder.pointer_mut(&self.last)? else { panic!("{change} has no string") };
            text.push_str(change[1].as_str()?);
        }
        let parent = self.containers[change[1].as_u64()? as usize].clone();
        let name = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        if kind != "remove" {
            self.last = format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"));
            self.containers.extend((kind == "open").then(|| self.last.clone()));
        }
        let value = (kind != "remove").then(|| change[3].clone());
        match self.holder.pointer_mut(&parent)? {
            Value::Array(items) => {
                items.truncate(key.as_u64()? as usize);
                items.extend(value);
            }
            Value::Object(members) => {
                _ = value.map(|value| members.insert(name.clone(), value)).or_else(|| Some(members.remove(&name)))
            }
            _ => {}
        }
        Some(())
    }
}

fn last_view(text: &str, schema: Schema, step: usize) -> Option<Value> {
    let mut stream = Stream::new(schema.into(), Options::default());
    let mut view = View { holder: json!({}), containers: vec![String::new()], last: String::new(), settled: None };
    let mut sent = 0;
    for part in invariants::prefixes(text, step).chain([text]) {
        if let Some(changes) = stream.push("", &part[sent..]) {
            assert!(parse_strict(&changes).is_ok(), "{changes} of {text:?}");
            serde_json::from_str::<Vec<Value>>(&changes)
                .ok()?
                .iter()
                .for_each(|change| _ = view.apply(change, part.len()));
        }
        sent = part.len();
    }
    match view.settled {
        Some(len) => serde_json::from_str(&repair(&text[..len], &Schema::any(), &Options::default()).json()?).ok(),
        None => Some(view.holder["0"].take()),
    }
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((json, text)) = input.split_once('\0') else { return };
    let step = step_for(input.as_bytes());
    if let Ok(guide) = Schema::guide(json) {
        last_view(text, guide, step);
    }
    let shown = last_view(text, Schema::any(), step);
    if let (Some(shown), Ok(tree), Ok(whole)) = (shown, parse_strict(text), serde_json::from_str::<Value>(text))
        && tree.root().is_container()
        && !tree.may_hide_loss()
        // In `"D:\backup"` the backslash is text, although the JSON is valid.
        && repair(text, &Schema::any(), &Options::default()).summary.edit_count == 0
    {
        assert_eq!(shown, whole, "{text:?}");
    }
});
