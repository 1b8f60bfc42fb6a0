//! Pieces of a request that are passed on without being decoded.

use std::borrow::Cow;

use crate::json::{Kind, Lookup, ToJson, Value, quoted};

/// The text between the quotes of a JSON string, still escaped. It can be joined and written without being decoded.
#[derive(Clone, Debug, Default)]
pub struct Escaped<'t>(Cow<'t, str>);

impl<'t> Escaped<'t> {
    pub fn of(value: Option<Value<'t>>) -> Option<Self> {
        let json = value.of_kind(Kind::String)?.json();
        Some(Self(json[1..json.len() - 1].into()))
    }

    pub fn new(text: &str) -> Self {
        let json = quoted(text);
        Self(json[1..json.len() - 1].to_owned().into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the text has nothing but spaces, line breaks and tabs.
    pub fn is_blank(&self) -> bool {
        let mut rest = self.0.trim_start();
        while let Some(after) = ["\\n", "\\r", "\\t"].iter().find_map(|escape| rest.strip_prefix(escape)) {
            rest = after.trim_start();
        }
        rest.is_empty()
    }

    /// `prefix` must have no character that JSON escapes.
    pub fn starts_with(&self, prefix: &str) -> bool {
        self.0.starts_with(prefix)
    }

    /// The text after the first line break, or `None` if there is only one line.
    pub fn after_first_line(&self) -> Option<Self> {
        let (_, rest) = self.0.split_once("\\n")?;
        Some(Self(rest.to_owned().into()))
    }

    /// Whether all of the text, apart from whitespace, is inside `<tag>` elements.
    pub fn stands_in(&self, tag: &str) -> bool {
        let (opener, closer) = (format!("<{tag}>"), format!("</{tag}>"));
        let outside = |piece: &'_ str| Escaped(piece.split(&opener).next().unwrap_or_default().to_owned().into());
        self.0.contains(&closer) && self.0.split(&closer).all(|piece| outside(piece).is_blank())
    }

    /// Joins the texts that are not empty, with a blank line between them.
    pub fn joined<'a>(texts: impl IntoIterator<Item = &'a Self>) -> Self
    where
        't: 'a,
    {
        Self::joined_by("\\n\\n", texts)
    }

    /// Joins the texts that are not empty with `separator`, which must already be escaped.
    pub fn joined_by<'a>(separator: &str, texts: impl IntoIterator<Item = &'a Self>) -> Self
    where
        't: 'a,
    {
        texts.into_iter().filter(|text| !text.is_empty()).fold(Self::default(), |mut all, text| {
            match all.is_empty() {
                true => all = text.clone(),
                false => all.0.to_mut().extend([separator, &text.0]),
            }
            all
        })
    }
}

impl ToJson for Escaped<'_> {
    fn write(&self, out: &mut String) {
        out.extend(["\"", &self.0, "\""]);
    }
}

/// A value's JSON text, either borrowed from the request or made by llmend.
#[derive(Clone, Debug)]
pub struct Verbatim<'t>(Cow<'t, str>);

impl<'t> Verbatim<'t> {
    pub fn of(value: Option<Value<'t>>) -> Option<Self> {
        value.map(|value| value.json().into())
    }

    pub fn made(value: &impl ToJson) -> Self {
        Self(value.to_json().into())
    }

    pub fn json(&self) -> &str {
        &self.0
    }
}

impl<'t> From<&'t str> for Verbatim<'t> {
    fn from(json: &'t str) -> Self {
        Self(json.into())
    }
}

impl ToJson for Verbatim<'_> {
    fn write(&self, out: &mut String) {
        out.push_str(&self.0);
    }
}
