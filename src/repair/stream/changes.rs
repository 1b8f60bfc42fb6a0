//! The changes that the host applies to its copy of a streamed value, in `js/stream/view.ts` and `src/api/stream.rs`.
//!
//! A container is identified by its depth, and depth 0 is a list that holds the root. So a change to a container ends
//! all deeper ones, which never change again.

use crate::schema::Revival;

/// Where a change applies: an item of a list, or the member of an object that `Action::Name` last named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub depth: u32,
    pub index: u32,
}

impl Slot {
    pub const ROOT: Self = Self { depth: 0, index: 0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// The value is the key of the object's next member.
    Name,
    Set,
    SetDate,
    /// The value is the bigint's digits, as a string.
    SetBigInt,
    /// The value is an empty container, which later changes fill.
    Open,
    /// Adds to the string that was set last.
    Append,
    /// Removes the slot's value. In a list, that is always the last item.
    Remove,
    /// More text has followed a `Settle`, so the host should go back to showing the streamed value.
    Unsettle,
    /// A value has ended, so the host should show a whole repair of the text so far. This is always the last change.
    Settle,
    /// The host may append text to the open string itself, up to a double quote or backslash. Always the last change.
    AllowPlain,
}

pub struct ViewChange<'c> {
    pub action: Action,
    pub slot: Slot,
    /// The value, or `null` if the action needs none.
    pub json: &'c str,
}

#[derive(Default)]
pub struct Changes {
    /// Each change, with the offset in `values` at which its JSON ends.
    list: Vec<(Action, Slot, usize)>,
    values: String,
    /// The host has been given a container to show.
    pub has_root: bool,
    /// The value has changed since this was last reset.
    pub has_changed: bool,
}

impl Changes {
    fn add<const N: usize>(&mut self, action: Action, slot: Slot, json: [&str; N]) {
        json.iter().for_each(|part| self.values.push_str(part));
        self.list.push((action, slot, self.values.len()));
    }

    fn change<const N: usize>(&mut self, action: Action, slot: Slot, json: [&str; N]) {
        self.has_changed = true;
        self.add(action, slot, json);
    }

    /// Names the next member of the object at `depth`, and returns its slot. `key` is a JSON string, with its quotes.
    pub fn name(&mut self, depth: u32, key: &str) -> Slot {
        let slot = Slot { depth, index: 0 };
        self.add(Action::Name, slot, [key]);
        slot
    }

    pub fn set(&mut self, slot: Slot, json: &str, revival: Option<Revival>) {
        match revival {
            None => self.change(Action::Set, slot, [json]),
            Some(Revival::Date) => self.change(Action::SetDate, slot, [json]),
            Some(Revival::BigInt) => self.change(Action::SetBigInt, slot, ["\"", json, "\""]),
        }
    }

    /// Returns the new container's depth.
    pub fn open(&mut self, slot: Slot, is_list: bool) -> u32 {
        self.change(Action::Open, slot, [if is_list { "[]" } else { "{}" }]);
        self.has_root |= slot == Slot::ROOT;
        slot.depth + 1
    }

    pub fn append(&mut self, escaped: &str) {
        self.change(Action::Append, Slot::ROOT, ["\"", escaped, "\""]);
    }

    pub fn remove(&mut self, slot: Slot) {
        self.has_root &= slot != Slot::ROOT;
        self.change(Action::Remove, slot, ["null"]);
    }

    pub fn signal(&mut self, action: Action) {
        self.add(action, Slot::ROOT, ["null"]);
    }

    pub fn iter(&self) -> impl Iterator<Item = ViewChange<'_>> {
        let mut start = 0;
        self.list.iter().map(move |&(action, slot, end)| {
            let json = &self.values[std::mem::replace(&mut start, end)..end];
            ViewChange { action, slot, json }
        })
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.values.clear();
    }
}
