//! What the host is to do to its copy of the value, as a JSON list. `js/stream/view.ts` carries it out.

use std::fmt::Write;

use crate::schema::Revival;

/// A member of an object, or an item of a list. Containers are numbered as they open, and 0 holds the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slot {
    pub container: u32,
    /// The key or the index, as JSON.
    pub key: String,
}

impl Slot {
    pub fn root() -> Self {
        Self { container: 0, key: "0".to_owned() }
    }
}

#[derive(Default)]
pub struct Changes {
    json: String,
    containers: u32,
    /// The host has been given a container to show.
    pub has_root: bool,
}

impl Changes {
    fn add(&mut self, change: std::fmt::Arguments) {
        self.json.push(if self.json.is_empty() { '[' } else { ',' });
        self.json.write_fmt(change).expect("a String takes anything");
    }

    pub fn set(&mut self, Slot { container, key }: &Slot, json: &str, revival: Option<Revival>) {
        match revival {
            None => self.add(format_args!(r#"["set",{container},{key},{json}]"#)),
            Some(Revival::Date) => self.add(format_args!(r#"["date",{container},{key},{json}]"#)),
            Some(Revival::BigInt) => self.add(format_args!(r#"["bigint",{container},{key},"{json}"]"#)),
        }
    }

    /// Returns the new container's number.
    pub fn open(&mut self, Slot { container, key }: &Slot, is_list: bool) -> u32 {
        self.add(format_args!(r#"["open",{container},{key},{}]"#, if is_list { "[]" } else { "{}" }));
        self.has_root |= *container == 0;
        self.containers += 1;
        self.containers
    }

    /// Appends to the string that was set last.
    pub fn append(&mut self, escaped: &str) {
        self.add(format_args!(r#"["append","{escaped}"]"#));
    }

    pub fn remove(&mut self, Slot { container, key }: &Slot) {
        self.has_root &= *container != 0;
        self.add(format_args!(r#"["remove",{container},{key}]"#));
    }

    /// `settle`: a value has ended, so the view should be what a repair of the text so far gives. `unsettle`: the text has
    /// gone on. `plain`: until a double quote or a backslash, the host may append text itself.
    pub fn signal(&mut self, name: &str) {
        self.add(format_args!(r#"["{name}"]"#));
    }

    pub fn is_empty(&self) -> bool {
        self.json.is_empty()
    }

    pub fn take(&mut self) -> Option<String> {
        (!self.is_empty()).then(|| std::mem::take(&mut self.json) + "]")
    }
}
