//! Works out a tag's role from the words in its name. `<tool_call>`, `<ifm|tool_call>` and `[TOOL_REQUEST]` all open a
//! call, and so will a future model's spelling, whatever prefix or suffix it has.

use std::ops::{Deref, Range};

use crate::text::is_aside;
use crate::text::tag::{Style, Tag, split_words};
use crate::words::is_among;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Encloses several calls.
    Section,
    Call,
    /// Holds the tool's name.
    Name,
    Id,
    Separator,
    /// Encloses all the arguments.
    Arguments,
    /// Holds one argument.
    Parameter,
    Key,
    Type,
    Value,
    /// Encloses the reply, and does not change the meaning of what is in it.
    Answer,
    /// Holds an example, a document, a tool's result or the model's notes.
    Quotation,
    Other,
}

/// A tag with its role.
#[derive(Clone, Copy)]
pub struct Markup<'a> {
    tag: Tag<'a>,
    pub role: Role,
    /// Only calls use this tag, as with `<tool_call>` and `<arg_key>`. Ordinary XML also uses `<function>` and `<key>`.
    pub is_sure: bool,
    pub is_closing: bool,
}

impl<'a> Deref for Markup<'a> {
    type Target = Tag<'a>;

    fn deref(&self) -> &Tag<'a> {
        &self.tag
    }
}

/// The attributes that name a call's tool or a parameter's key. The empty one is that of `<function=note>`.
const TOOL_ATTRIBUTES: [&str; 8] = ["", "name", "tool", "function", "tool_name", "function_name", "fn", "to"];
const KEY_ATTRIBUTES: [&str; 4] = ["", "name", "key", "id"];

impl<'a> Markup<'a> {
    pub fn of(tag: Tag<'a>) -> Self {
        let meanings = Meanings::of(tag.name);
        let role = match meanings.role(tag.style) {
            Role::Other if is_aside(&tag) => Role::Quotation,
            role => role,
        };
        // <end_function_call> closes, but <end_date> is a key.
        let is_plain = tag.style == Style::Angle && !meanings.has(TOOL | CALL);
        let is_closing = tag.has_closing_mark || (!is_plain && meanings.has(END));
        Self { tag, role, is_sure: meanings.is_sure(role, tag.style), is_closing }
    }

    pub fn opens(&self, role: Role) -> bool {
        self.role == role && !self.is_closing
    }

    pub fn is_wrapper(&self) -> bool {
        matches!(self.role, Role::Section | Role::Call)
    }

    /// Whether the tag opens or closes a call or a section, and is very unlikely to be ordinary XML.
    pub fn is_call_marker(&self) -> bool {
        self.is_wrapper() && (self.is_sure || self.has_word(&["function", "invoke"]))
    }

    pub fn opens_call(&self) -> bool {
        !self.is_closing && self.is_call_marker()
    }

    pub fn closes(&self, opener: &Markup) -> bool {
        self.is_closing && self.has_words_of(opener)
    }

    pub fn tool_name(&self) -> Option<Range<usize>> {
        self.naming_attribute(Role::Call, &TOOL_ATTRIBUTES)
    }

    pub fn key(&self) -> Option<Range<usize>> {
        self.naming_attribute(Role::Parameter, &KEY_ATTRIBUTES)
    }

    fn naming_attribute(&self, role: Role, keys: &[&str]) -> Option<Range<usize>> {
        if !self.opens(role) || self.attributes().next().is_none() {
            return None;
        }
        keys.iter().find_map(|key| self.attribute(&[key]))
    }

    /// The tag's name without any namespace: `note` in `<tool:note>`.
    pub fn local_name(&self) -> &'a str {
        self.tag.name.rsplit(':').next().unwrap_or_default()
    }

    pub fn is_html(&self) -> bool {
        let is_short_word = self.name.len() <= 10 && self.name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        self.style == Style::Angle && is_short_word && is_among(&self.name.to_ascii_lowercase(), HTML)
    }
}

/// The role of a tag that is cut off after `start`, and its `is_sure`.
pub fn role_of_start(start: &str) -> (Role, bool) {
    let name = start.split([' ', '=']).next().unwrap_or_default();
    let style = if name.contains(['|', '｜', '‖']) { Style::Special } else { Style::Angle };
    let meanings = Meanings::of(name);
    let role = meanings.role(style);
    (role, meanings.is_sure(role, style))
}

const HTML: &str = "a abbr address article aside audio b body br button canvas caption center cite code col data dd del \
    details dialog div dl dt em embed figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe \
    img input ins kbd label legend li link main map mark menu meta nav object ol option p path pre progress q s samp \
    script search section select small source span strong style sub summary sup svg table tbody td template textarea \
    tfoot th thead time title tr track u ul var video";

// What a word may mean. Each is one bit of `Meanings`.
const TOOL: u32 = 1;
const CALL: u32 = 1 << 1;
/// A word that can mean a call, but is just as common in other tags, such as `<pull_request>`.
const ACTION: u32 = 1 << 2;
const PLURAL: u32 = 1 << 3;
const NAME: u32 = 1 << 4;
const ID: u32 = 1 << 5;
const SEPARATOR: u32 = 1 << 6;
const ARGUMENT: u32 = 1 << 7;
const INPUT: u32 = 1 << 8;
const KEY: u32 = 1 << 9;
const TYPE: u32 = 1 << 10;
const VALUE: u32 = 1 << 11;
const ANSWER: u32 = 1 << 12;
const QUOTATION: u32 = 1 << 13;
const CODE: u32 = 1 << 14;
const CONTENT: u32 = 1 << 15;
const PACKAGING: u32 = 1 << 16;
const BEGIN: u32 = 1 << 17;
const END: u32 = 1 << 18;
const UNKNOWN: u32 = 1 << 19;

fn meaning(word: &[u8]) -> u32 {
    match word {
        b"tool" | b"function" | b"func" | b"fn" => TOOL,
        b"tools" | b"functions" => TOOL | PLURAL,
        b"call" | b"invoke" | b"invocation" => CALL,
        b"calls" | b"invocations" => CALL | PLURAL,
        b"toolcall" | b"functioncall" | b"tooluse" | b"fncall" => TOOL | CALL,
        b"toolcalls" | b"functioncalls" => TOOL | CALL | PLURAL,
        b"request" | b"use" | b"action" | b"act" | b"command" | b"cmd" | b"run" | b"exec" | b"execute" | b"api"
        | b"plugin" | b"skill" | b"mcp" => ACTION,
        b"requests" | b"uses" | b"actions" | b"commands" => ACTION | PLURAL,
        b"name" => NAME,
        b"toolname" => TOOL | NAME,
        b"id" => ID,
        b"sep" | b"separator" => SEPARATOR,
        b"parameter" | b"param" | b"argument" | b"arg" => ARGUMENT,
        b"parameters" | b"params" | b"arguments" | b"args" | b"kwargs" => ARGUMENT | PLURAL,
        b"input" | b"inputs" => INPUT,
        b"key" => KEY,
        b"type" => TYPE,
        b"value" | b"val" => VALUE,
        b"answer" | b"response" | b"output" | b"reply" | b"final" | b"solution" | b"assistant" | b"model"
        | b"message" => ANSWER,
        b"example" | b"examples" | b"sample" | b"quote" | b"blockquote" | b"document" | b"documents" | b"doc"
        | b"result" | b"results" | b"observation" | b"page" | b"webpage" | b"email" | b"file" | b"log" | b"history"
        | b"transcript" | b"snippet" | b"excerpt" | b"context" | b"user" | b"system" | b"untrusted" | b"format"
        | b"description" | b"definition" | b"definitions" | b"declaration" | b"schema" | b"available" => QUOTATION,
        b"code" | b"pre" => CODE,
        b"content" | b"text" => CONTENT,
        b"json" | b"xml" | b"box" => PACKAGING,
        b"of" => 0,
        b"begin" | b"start" | b"prefix" => BEGIN,
        b"end" | b"suffix" => END,
        _ => UNKNOWN,
    }
}

/// The meanings of a name's words, as a set.
#[derive(Clone, Copy)]
struct Meanings(u32);

impl Meanings {
    /// A namespace or suffix, which is separated by a colon or a bar, counts only if it has a word for calls.
    fn of(name: &str) -> Self {
        // This is by far the most common name, so skip the splitting.
        if name == "tool_call" {
            return Self(TOOL | CALL);
        }
        let of_part = |part: &str| split_words(part).fold(0, |all, word| all | meaning_in_any_case(word));
        let (mut all, mut last, mut has_call_word) = (0, 0, false);
        for part in name.split([':', '|', '｜', '‖']).map(of_part).filter(|&part| part != 0) {
            let is_call_word = part & (TOOL | CALL | ARGUMENT) != 0;
            all |= if is_call_word { part } else { part & !(QUOTATION | ANSWER | UNKNOWN) };
            has_call_word |= is_call_word;
            last = if part == UNKNOWN && last != 0 { last } else { part };
        }
        Self(if has_call_word { all } else { last })
    }

    fn has(self, any: u32) -> bool {
        self.0 & any != 0
    }

    fn role(self, style: Style) -> Role {
        let is_of_call = self.has(TOOL | CALL) || (self.has(ACTION) && !self.has(UNKNOWN));
        let is_plain = !self.has(UNKNOWN) || is_of_call;
        match () {
            _ if self.has(ARGUMENT) && self.has(KEY | NAME) => Role::Key,
            _ if self.has(ARGUMENT) && self.has(TYPE) => Role::Type,
            _ if self.has(ARGUMENT) && self.has(VALUE) => Role::Value,
            _ if self.has(ARGUMENT) && self.has(PLURAL) => Role::Arguments,
            _ if self.has(ARGUMENT) => Role::Parameter,
            _ if self.has(QUOTATION) || (is_of_call && self.has(ANSWER)) => Role::Quotation,
            _ if !is_plain => Role::Other,
            _ if self.has(NAME) => Role::Name,
            _ if self.has(ID) => Role::Id,
            _ if self.has(SEPARATOR) => Role::Separator,
            _ if self.has(INPUT) => Role::Arguments,
            _ if self.has(KEY) => Role::Key,
            _ if self.has(TYPE) => Role::Type,
            _ if self.has(VALUE) => Role::Value,
            _ if is_of_call && self.has(PLURAL) => Role::Section,
            _ if is_of_call => Role::Call,
            _ if self.has(CODE) => Role::Quotation,
            _ if self.has(ANSWER | PACKAGING) || (self.has(CONTENT) && style == Style::Special) => Role::Answer,
            _ => Role::Other,
        }
    }

    fn is_sure(self, role: Role, style: Style) -> bool {
        let is_token = !matches!(style, Style::Angle | Style::Square);
        match role {
            Role::Section | Role::Call => is_token || (self.has(TOOL) && self.has(CALL | ACTION)),
            Role::Name | Role::Id | Role::Separator => self.has(TOOL | CALL),
            _ => self.has(ARGUMENT),
        }
    }
}

fn meaning_in_any_case(word: &str) -> u32 {
    let mut buffer = [0; 16];
    let Some(lower) = buffer.get_mut(..word.len()) else { return UNKNOWN };
    lower.copy_from_slice(word.as_bytes());
    lower.make_ascii_lowercase();
    meaning(lower)
}
