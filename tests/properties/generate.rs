//! Random values, schemas that describe them, and printers that each make one kind of fault.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Pieces that tempt a repairer to touch what is only text.
const AWKWARD: [&str; 40] = [
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "'",
    "\\",
    "```",
    "```json\n",
    "<think>",
    "</think>",
    "//",
    "/*",
    "*/",
    "#",
    "\n",
    "\t",
    " ",
    "  ",
    "é",
    "春",
    "，",
    "“",
    "”",
    "🌿",
    "\u{200b}",
    "\u{0}",
    "null",
    "true",
    "12",
    "...",
    "C:\\",
    "\\n",
    "(",
    ")",
    "word",
    "a b",
    "\", \"",
];
const PLAIN: [&str; 10] = ["oak", "tea pot", "Tromsø", "x1", "a, b", "see: this", "春", "9 lives", "(draft)", "end."];
const KEYS: [&str; 10] = ["id", "name", "firstName", "tags", "items", "unit_price", "note", "meta", "done", "size"];

#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Awkward,
    Plain,
}

pub fn text(rng: &mut Rng, strings: Strings) -> String {
    match strings {
        Strings::Awkward => (0..rng.usize(0..5)).map(|_| AWKWARD[rng.usize(..AWKWARD.len())]).collect(),
        Strings::Plain => PLAIN[rng.usize(..PLAIN.len())].to_owned(),
    }
}

pub fn value(rng: &mut Rng, strings: Strings, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 6 } else { 9 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(-1000..100_000).into(),
        3 => (f64::from(rng.i32(-9999..9999)) / 8.0 + 0.0625).into(),
        4 | 5 => text(rng, strings).into(),
        6 => (0..rng.usize(0..4)).map(|_| value(rng, strings, depth - 1)).collect(),
        _ => object(rng, strings, depth - 1),
    }
}

/// It has at least one member.
pub fn object(rng: &mut Rng, strings: Strings, depth: usize) -> Value {
    let len = rng.usize(1..5);
    let member = |_| {
        let key = if strings == Strings::Awkward && rng.bool() {
            text(rng, strings)
        } else {
            KEYS[rng.usize(..KEYS.len())].to_owned()
        };
        (key, value(rng, strings, depth))
    };
    (0..len).map(member).collect::<Map<_, _>>().into()
}

/// A closed schema that `value` satisfies.
pub fn schema_of(value: &Value) -> Value {
    match value {
        Value::Null => json!({ "type": "null" }),
        Value::Bool(_) => json!({ "type": "boolean" }),
        Value::Number(number) => json!({ "type": if number.is_i64() { "integer" } else { "number" } }),
        Value::String(_) => json!({ "type": "string" }),
        Value::Array(items) if items.is_empty() => json!({ "type": "array", "maxItems": 0 }),
        Value::Array(items) => {
            json!({ "type": "array", "prefixItems": items.iter().map(schema_of).collect::<Vec<_>>(), "items": false })
        }
        Value::Object(members) => json!({
            "type": "object",
            "properties": members.iter().map(|(key, value)| (key.clone(), schema_of(value))).collect::<Map<_, _>>(),
            "required": members.keys().collect::<Vec<_>>(),
            "additionalProperties": false,
        }),
    }
}

/// A schema that has nothing to do with any one value.
pub fn schema(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 7 } else { 12 }) {
        0 => json!({ "type": "string" }),
        1 => json!({ "type": "integer", "minimum": 0 }),
        2 => json!({ "type": ["number", "null"] }),
        3 => json!({ "type": "boolean" }),
        4 => json!({ "enum": ["OAK", "x1", 12] }),
        // Without `full`, a schema with `pattern` or `uniqueItems` is refused.
        5 if cfg!(not(feature = "full")) => json!({ "type": "string", "minLength": 2 }),
        5 => json!({ "type": "string", "pattern": "^[a-z0-9]" }),
        6 => json!(true),
        7 if cfg!(not(feature = "full")) => json!({ "type": "array", "items": schema(rng, depth - 1), "maxItems": 2 }),
        7 => json!({ "type": "array", "items": schema(rng, depth - 1), "uniqueItems": rng.bool() }),
        8 => {
            json!({ if rng.bool() || cfg!(not(feature = "full")) { "anyOf" } else { "oneOf" }: [schema(rng, depth - 1), schema(rng, depth - 1)] })
        }
        _ => {
            let keys: Vec<_> = (0..4)
                .map(|_| KEYS[rng.usize(..KEYS.len())])
                .map(|key| if key.len() == 4 { key.to_uppercase() } else { key.to_owned() })
                .collect();
            let properties: Map<_, _> = keys.iter().map(|key| (key.clone(), schema(rng, depth - 1))).collect();
            json!({ "type": "object", "properties": properties, "required": keys[..rng.usize(..5) / 4], "additionalProperties": rng.bool() })
        }
    }
}

pub fn print(rng: &mut Rng, value: &Value) -> String {
    if rng.bool() { value.to_string() } else { serde_json::to_string_pretty(value).unwrap() }
}

/// `text` with a few pieces removed, inserted or replaced.
pub fn mutate(rng: &mut Rng, text: &str) -> String {
    let mut chars: Vec<_> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=chars.len());
        let removed = at..chars.len().min(at + rng.usize(..3));
        chars.splice(removed, if rng.bool() { AWKWARD[rng.usize(..AWKWARD.len())] } else { "" }.chars());
    }
    chars.into_iter().collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    TrailingCommas,
    MissingCommas,
    DoubledCommas,
    Comments,
    SingleQuotes,
    CurlyQuotes,
    BareKeys,
    PythonLiterals,
    FullWidth,
    Invisible,
    RawControls,
    InnerQuotes,
    DoubledBraces,
    Fence,
    Prose,
    Reasoning,
    MissingClosers,
    SurplusCloser,
    NoOuterBraces,
    EscapedOnce,
    QuotedScalars,
    KeyCase,
    ExtraKeys,
    Stringified,
    Wrapper,
}

impl Fault {
    /// Each kind, with the hardest strings under which the text still has one reading.
    pub const ALL: [(Self, Strings); 25] = [
        (Self::TrailingCommas, Strings::Awkward),
        (Self::MissingCommas, Strings::Plain),
        (Self::DoubledCommas, Strings::Awkward),
        (Self::Comments, Strings::Awkward),
        (Self::SingleQuotes, Strings::Awkward),
        (Self::CurlyQuotes, Strings::Plain),
        (Self::BareKeys, Strings::Plain),
        (Self::PythonLiterals, Strings::Awkward),
        (Self::FullWidth, Strings::Awkward),
        (Self::Invisible, Strings::Awkward),
        (Self::RawControls, Strings::Awkward),
        (Self::InnerQuotes, Strings::Plain),
        (Self::DoubledBraces, Strings::Awkward),
        (Self::Fence, Strings::Awkward),
        (Self::Prose, Strings::Awkward),
        (Self::Reasoning, Strings::Awkward),
        (Self::MissingClosers, Strings::Awkward),
        (Self::SurplusCloser, Strings::Awkward),
        (Self::NoOuterBraces, Strings::Plain),
        (Self::EscapedOnce, Strings::Awkward),
        (Self::QuotedScalars, Strings::Awkward),
        (Self::KeyCase, Strings::Plain),
        (Self::ExtraKeys, Strings::Awkward),
        (Self::Stringified, Strings::Awkward),
        (Self::Wrapper, Strings::Awkward),
    ];

    pub fn needs_schema(self) -> bool {
        matches!(self, Self::QuotedScalars | Self::KeyCase | Self::ExtraKeys | Self::Stringified | Self::Wrapper)
    }

    /// `object` with this fault wherever it can occur.
    pub fn print(self, object: &Value) -> String {
        let json = self.write(object);
        match self {
            Self::Fence => format!("```JSON\n{json}\n```\n"),
            Self::Prose => format!("Here's [my] answer, as in [1]: {json} That's {{all}}!"),
            Self::Reasoning => format!("<think>Is it {{\"id\": 0}}?</think>\n{json}"),
            Self::MissingClosers => format!("```json\n{}\n```", &json[..json.len() - 1]),
            Self::SurplusCloser => json + "}",
            Self::NoOuterBraces => json[1..json.len() - 1].to_owned(),
            Self::EscapedOnce => Value::from(json).to_string()[1..].strip_suffix('"').unwrap().to_owned(),
            Self::Wrapper => format!("{{\"result\": {json}}}"),
            _ => json,
        }
    }

    fn write(self, value: &Value) -> String {
        let inner = |value: &Value| match value {
            Value::Array(_) | Value::Object(_) if self == Self::Stringified => {
                Value::from(value.to_string()).to_string()
            }
            _ => self.write(value),
        };
        match (value, self) {
            (Value::Null, Self::PythonLiterals) => "None".to_owned(),
            (Value::Bool(truth), Self::PythonLiterals) => if *truth { "True" } else { "False" }.to_owned(),
            (Value::Null | Value::Bool(_) | Value::Number(_), Self::QuotedScalars) => format!("\"{value}\""),
            (Value::String(text), Self::InnerQuotes) => format!("\"the \"{text}\" one\""),
            (Value::String(text), _) => self.quote(text),
            (Value::Array(items), _) => self.enclose("[", items.iter().map(inner).collect(), "]"),
            (Value::Object(members), _) => {
                let colon = if self == Self::FullWidth { "：" } else { ": " };
                let key = |key: &String| match self {
                    Self::BareKeys => key.clone(),
                    Self::KeyCase => self.quote(&key.to_uppercase().replace('_', "-")),
                    _ => self.quote(key),
                };
                let mut members: Vec<_> =
                    members.iter().map(|(name, value)| key(name) + colon + &inner(value)).collect();
                if self == Self::ExtraKeys {
                    members.insert(members.len() / 2, "\"confidence\": [0.9]".to_owned());
                }
                if self == Self::DoubledBraces {
                    self.enclose("{{", members, "}}")
                } else {
                    self.enclose("{", members, "}")
                }
            }
            _ => value.to_string(),
        }
    }

    fn enclose(self, open: &str, items: Vec<String>, close: &str) -> String {
        let separator = match self {
            Self::MissingCommas => " ",
            Self::DoubledCommas => ",, ",
            Self::Comments => ", /* \"a\": 1, */ // ] isn't data\n",
            Self::FullWidth => "，",
            Self::Invisible => "\u{a0},\u{200b}",
            _ => ", ",
        };
        let last = if self == Self::TrailingCommas && !items.is_empty() { "," } else { "" };
        format!("{open}{}{last}{close}", items.join(separator))
    }

    fn quote(self, text: &str) -> String {
        let escaped = |c: char| match (c, self) {
            ('\'', Self::SingleQuotes) => "\\'".to_owned(),
            ('"', Self::SingleQuotes) | ('\n' | '\t' | '\0', Self::RawControls) => c.to_string(),
            _ => Value::from(c.to_string()).to_string()[1..].strip_suffix('"').unwrap().to_owned(),
        };
        let (open, close) = match self {
            Self::SingleQuotes => ('\'', '\''),
            Self::CurlyQuotes => ('“', '”'),
            _ => ('"', '"'),
        };
        format!("{open}{}{close}", text.chars().map(escaped).collect::<String>())
    }

    /// What `print` meant.
    pub fn meaning(self, value: &Value) -> Value {
        match value {
            Value::String(text) if self == Self::InnerQuotes => format!("the \"{text}\" one").into(),
            Value::Array(items) => items.iter().map(|item| self.meaning(item)).collect(),
            Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), self.meaning(value))).collect(),
            _ => value.clone(),
        }
    }
}
