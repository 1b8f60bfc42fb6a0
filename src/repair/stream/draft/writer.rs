//! Turns the parser's events into JSON text that fits the schema, and that is only ever appended to.

use super::frame::Frame;
use crate::json::{Event, Kind, OpenString, Parser, Risk, quoted};
use crate::repair::fit::{Change, list_key};
use crate::repair::stream::expected::{OpenBranches, Shapes, fit_scalar, text_of};
use crate::repair::stream::follower::Follower;
use crate::repair::task::Task;
use crate::schema::{Extra, Types};

/// A reply with more leading whitespace than this does not get its opening bracket sent early.
const MAX_LEADING_BLANKS: usize = 64;

/// A string value that has not ended.
#[derive(Default)]
struct Text {
    /// The text that has not been written yet, escaped for JSON but without quotes.
    waiting: String,
    /// The offset of the string's opening quote in `Writer::json`, once any of it has been written.
    start: Option<usize>,
}

#[derive(Default)]
pub struct Writer {
    /// Where the value starts in the reply.
    pub start: usize,
    /// More than brackets has been written.
    pub has_data: bool,
    /// What comes next is in doubt, so nothing more is written.
    pub is_stopped: bool,
    json: String,
    taken: usize,
    frames: Vec<Frame>,
    /// How many of the frames belong to the root: two, for a list that was put under the schema's only key.
    root_frames: usize,
    /// How many containers are open within a value that is dropped.
    dropped_depth: usize,
    text: Option<Text>,
}

impl Follower for Writer {
    fn restart(&mut self, start: usize) {
        match self.taken {
            0 => *self = Self { start, ..Self::default() },
            _ => self.is_stopped = true,
        }
    }

    fn clear(&mut self) {
        self.restart(0);
        self.is_stopped = true;
    }

    fn take(&mut self, event: Event, task: Task) {
        if !self.is_stopped {
            self.is_stopped = self.write(event, task).is_none();
        }
    }

    fn show_scalar(&mut self, _json: &str, _task: Task) {}

    fn show_string(&mut self, _task: Task) -> bool {
        let is_wanted =
            !self.is_stopped && self.dropped_depth == 0 && self.text.as_ref().is_none_or(|it| it.start.is_none());
        if is_wanted {
            self.text = Some(Text::default());
        }
        is_wanted
    }

    fn extend_string(&mut self, string: &mut OpenString, reply: &str, parser: &Parser, task: Task) {
        let fresh = string.take_settled(reply, parser);
        self.is_stopped |= has_lost_character(&fresh);
        let Some(mut text) = self.text.take_if(|_| !self.is_stopped && !fresh.is_empty()) else { return };
        text.waiting += &fresh;
        let written = text.start.map_or("", |start| &self.json[start + 1..]);
        if self.frames.last().is_some_and(|frame| frame.keeps_text(written, &text.waiting, task)) {
            if text.start.is_none() {
                self.begin_value();
                text.start = Some(self.json.len());
                self.json.push('"');
            }
            self.json += &std::mem::take(&mut text.waiting);
            self.has_data = true;
        }
        self.text = Some(text);
    }

    fn has_root(&self) -> bool {
        self.taken > 0
    }

    fn has_run(&self) -> bool {
        false
    }
}

impl Writer {
    /// What has been written since the last call.
    pub fn take_json(&mut self) -> &str {
        &self.json[std::mem::replace(&mut self.taken, self.json.len())..]
    }

    /// What would close each open value, innermost first.
    pub fn closers(&self) -> String {
        let quote = self.text.as_ref().and_then(|text| text.start).map(|_| '"');
        quote.into_iter().chain(self.frames.iter().rev().map(|frame| if frame.is_list { ']' } else { '}' })).collect()
    }

    /// The keys that the model wrote in the objects that are open.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        let frames = self.frames.iter().skip(self.root_frames.saturating_sub(1));
        frames.flat_map(|frame| &frame.names).map(|name| name.trim_matches('"'))
    }

    /// Whether the draft starts with the bracket that opens the reply, and any repair will start with that bracket too.
    pub fn opens_reply(&self, reply: &str, task: Task) -> bool {
        // In `[Answer] {"a": 1}` the bracket is prose, so it counts only if the schema takes no object.
        let takes_object = task.branches().iter().any(|branch| branch.types.intersects(Types::OBJECT));
        let opener = if takes_object { '{' } else { '[' };
        self.json.starts_with(opener) && self.start < MAX_LEADING_BLANKS && reply.trim_ascii_start().starts_with(opener)
    }

    /// Writes one event. Returns `None` if a whole repair might treat it differently, which stops the draft.
    fn write(&mut self, event: Event, task: Task) -> Option<()> {
        self.text.take_if(|text| text.start.is_none());
        let is_dropped =
            self.frames.last().and_then(|it| it.next.as_ref()).is_some_and(|(_, shapes)| shapes.is_empty());
        match event {
            Event::Scalar { json, has_other_text, .. } if self.dropped_depth == 0 && !is_dropped => {
                return self.scalar(&json, has_other_text, task);
            }
            _ if self.text.is_some() => return None,
            Event::Open(_) if self.dropped_depth > 0 || is_dropped => self.dropped_depth += 1,
            Event::Close if self.dropped_depth > 0 => self.dropped_depth -= 1,
            _ if self.dropped_depth > 0 => {}
            Event::Scalar { .. } => {}
            Event::Open(kind) => self.open(kind, task)?,
            Event::Key(key) => self.key(&key, task)?,
            Event::Close => self.close(task)?,
            Event::Reopen => return None,
        }
        Some(())
    }

    /// Writes the comma and the key before the next value.
    fn begin_value(&mut self) {
        let Some(frame) = self.frames.last_mut() else { return };
        self.json += if frame.len > 0 { "," } else { "" };
        frame.len += 1;
        if let Some((name, _)) = &frame.next {
            self.json.extend([name, ":"]);
            frame.names.insert(name.clone());
        }
    }

    fn open(&mut self, kind: Kind, task: Task) -> Option<()> {
        if self.frames.is_empty() {
            self.root_frames = 1;
            if let Some(key) = only_key(task).filter(|_| kind == Kind::Array) {
                self.open(Kind::Object, task)?;
                self.key(&key, task)?;
                self.root_frames = 2;
            }
        }
        let outer = self.frames.last();
        let branches = OpenBranches::of(&outer.map_or(Shapes::One(task.shape), |frame| frame.shapes(task)), kind, task);
        if branches.is_empty() {
            return None;
        }
        self.begin_value();
        self.json.push(if kind == Kind::Array { '[' } else { '{' });
        self.frames.push(Frame { is_list: kind == Kind::Array, branches, ..Frame::default() });
        Some(())
    }

    fn key(&mut self, key: &str, task: Task) -> Option<()> {
        let (frame, outer) = self.frames.split_last_mut()?;
        let text = Some(text_of(key)).filter(|_| !has_lost_character(key))?;
        let (name, shapes) = frame.branches.member(key, |name| frame.names.contains(name), task);
        let name = name.into_owned();
        let is_declared_by = |frame: &Frame| !frame.is_list && frame.branches.declares(&text, task);
        let is_undeclared = frame.branches.declares_any(task) && !is_declared_by(frame);
        // After a missing `}`, a key of an outer object seems to stand in this one.
        let may_be_misplaced = is_undeclared && outer.iter().any(is_declared_by);
        let is_doubtful = match shapes.is_empty() {
            true => !task.options.allows_risk(Risk::Lossy),
            // An undeclared first key may wrap the real object, or belong to some other object.
            false => is_undeclared && frame.len == 0,
        };
        if frame.names.contains(&name) || may_be_misplaced || is_doubtful {
            return None;
        }
        frame.has_dropped_key |= shapes.is_empty();
        let is_renamed = name != quoted(&text);
        frame.next = Some((name, shapes));
        // `"nick_name": null` for an optional `nickName`: where other keys are allowed, a repair renames the key only
        // if its value turns out to fit.
        let allows_other_keys = frame.branches.each(task).any(|branch| branch.extra != Extra::Forbidden);
        let may_keep_spelling = is_renamed && allows_other_keys && frame.is_next_optional(task);
        (!may_keep_spelling).then_some(())
    }

    fn scalar(&mut self, json: &str, has_other_text: bool, task: Task) -> Option<()> {
        let frame = self.frames.last_mut().filter(|_| !has_lost_character(json))?;
        let shapes = frame.shapes(task);
        let mut fits = shapes.iter().filter_map(|&shape| fit_scalar(json, &[shape], task));
        let Some(fitted) = fits.next() else {
            return (json == "null" && frame.is_next_optional(task)).then_some(());
        };
        // Until a union is decided, each of its branches has to read the value in the same way.
        let is_refused = |risk| risk == Risk::Lossy || !task.options.allows_risk(risk);
        if fits.any(|other| other.json != fitted.json)
            || fitted.risk.is_some_and(is_refused)
            || (has_other_text && fitted.json.starts_with('"'))
        {
            return None;
        }
        frame.next.iter().for_each(|(name, _)| frame.branches.narrow(name, json, task));
        let start = self.text.as_ref().and_then(|text| text.start);
        let rest = fitted.json.strip_prefix(start.map_or("", |start| &self.json[start..]))?;
        if self.text.take().is_none() {
            self.begin_value();
        }
        self.json += rest;
        self.has_data = true;
        Some(())
    }

    fn close(&mut self, task: Task) -> Option<()> {
        let is_inner = self.frames.len() > self.root_frames;
        let frame = self.frames.pop_if(|frame| is_inner && (frame.is_list || frame.is_whole(task)))?;
        self.json.push(if frame.is_list { ']' } else { '}' });
        Some(())
    }
}

/// The key, as JSON, under which a whole repair would put a bare list.
fn only_key(task: Task) -> Option<String> {
    let [branch] = task.branches() else { return None };
    list_key(branch, task).filter(|_| task.options.allows_risk(Change::WrapInObject.risk())).map(quoted)
}

/// Whether `json` has a U+FFFD, which is how a lone surrogate reaches a stream. Only the whole repair gets the
/// original.
fn has_lost_character(json: &str) -> bool {
    json.contains(char::REPLACEMENT_CHARACTER)
}
