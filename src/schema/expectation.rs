//! Describes in words what a schema expects at one place. The words come from the shapes, so they are the same for
//! every schema library.

use super::brief::{MAX_LISTED, shorten};
use super::date::DATE_FORMAT;
use super::shape::{Branch, Revival};
use super::violation::{Bound, LIMITS, Measure};
use super::{Types, iso_date};
use crate::json::{Kind, Lookup, Tree, Value};

/// The most branches or enum values to look at. More than this would not fit in `MAX_LISTED` characters.
const MAX_OPTIONS: usize = 200;
/// If there is a `format`, a pattern longer than this probably just spells it out, and is left out of the message.
const MAX_PATTERN_BESIDE_FORMAT: usize = 80;

/// The name of each type in a message, in the order that messages list them.
pub const TYPES: [(Types, &str); 7] = [
    (Types::BOOLEAN, "a boolean"),
    (Types::INTEGER, "an integer"),
    (Types::FRACTION, "a number"),
    (Types::STRING, "a string"),
    (Types::ARRAY, "an array"),
    (Types::OBJECT, "an object"),
    (Types::NULL, "null"),
];

/// Describes `branches`, as in `an integer (at least 1, at most 5) or null`. Returns `None` if there is nothing to say.
pub fn expectation(branches: &[&Branch]) -> Option<String> {
    let shown = &branches[..branches.len().min(MAX_OPTIONS)];
    let mut values = Vec::new();
    for value in shown.iter().flat_map(|branch| branch.allowed.iter().flatten()).take(MAX_OPTIONS).map(Tree::root) {
        add_once(
            &mut values,
            if value.kind() == Kind::Null { String::new() } else { shorten(value.json(), MAX_LISTED) },
        );
    }
    let mut options = match values.len() {
        0 | 1 => values,
        _ => vec![format!("one of [{}]", values.join(","))],
    };
    for (types, name) in &TYPES[..TYPES.len() - 1] {
        for branch in shown.iter().filter(|branch| branch.allowed.is_none() && branch.admits(*types)) {
            let phrase = phrase(branch, *types, name);
            let is_implied = *types == Types::INTEGER && branch.admits(Types::FRACTION);
            // `{"minimum": 1}` lets every other type through, but its author wants none of those.
            if !is_implied && (has_type(branch) || phrase != *name) {
                add_once(&mut options, phrase);
            }
        }
    }
    // Add null after shortening, so that it is never cut off. A model that is not told of null makes a value up.
    let mut words = Vec::new();
    add_once(&mut words, shorten(&options.join(" or "), MAX_LISTED));
    words.extend(takes_null(branches).then(|| "null".to_owned()));
    (!words.is_empty()).then(|| words.join(" or "))
}

pub fn takes_null(branches: &[&Branch]) -> bool {
    branches.iter().any(|branch| branch.admits(Types::NULL) && has_type(branch))
}

fn has_type(branch: &Branch) -> bool {
    branch.types != Types::ALL
}

fn add_once(list: &mut Vec<String>, text: String) {
    if !text.is_empty() && !list.contains(&text) {
        list.push(text);
    }
}

/// Describes one type of `branch`, with its format and bounds.
fn phrase(branch: &Branch, types: Types, name: &str) -> String {
    let (mut name, mut details) = (name.to_owned(), Vec::new());
    let measure = match types {
        Types::INTEGER | Types::FRACTION => Measure::Number,
        Types::STRING => Measure::Characters,
        Types::ARRAY => Measure::Items,
        Types::OBJECT => Measure::Keys,
        _ => return name,
    };
    for limit in LIMITS.iter().filter(|limit| limit.measure == measure) {
        let counts = if measure == Measure::Items { &branch.item_count } else { &branch.key_count };
        let (own, unbounded) = match limit.bound {
            Bound::AtLeast => (*counts.start(), 0),
            _ => (*counts.end(), usize::MAX),
        };
        match measure {
            Measure::Items | Measure::Keys => details.extend((own != unbounded).then(|| limit.words(&own.to_string()))),
            _ => details.extend(stated(branch, limit.keyword).iter().map(|number| limit.words(number))),
        }
    }
    if measure == Measure::Number {
        details.extend(stated(branch, "multipleOf").iter().map(|number| format!("a multiple of {number}")));
    }
    if measure == Measure::Characters {
        let format = stated(branch, "format").pop().or(branch.revival.map(|_| DATE_FORMAT.to_owned()));
        let is_news = |pattern: &&String| format.is_none() || pattern.len() <= MAX_PATTERN_BESIDE_FORMAT;
        details.extend(stated(branch, "pattern").iter().filter(is_news).map(|pattern| format!("matching /{pattern}/")));
        name = format.map_or(name, |format| format_words(&format));
    }
    if details.is_empty() { name } else { format!("{name} ({})", details.join(", ")) }
}

/// The values that `branch` gives a scalar keyword such as `minimum`. One in `left_to_host` is more exact, and wins.
pub fn stated(branch: &Branch, keyword: &str) -> Vec<String> {
    let mut values = Vec::new();
    for (place, keywords) in branch.keywords().iter().enumerate() {
        let value = keywords.root().get(keyword);
        let text = value.word().or_else(|| value.of_kind(Kind::Number).map(|number| number.json().to_owned()));
        add_once(&mut values, text.unwrap_or_default());
        if !values.is_empty() && place < branch.left_to_host.len() {
            break;
        }
    }
    values
}

/// Describes a `format`. Where a form such as `YYYY-MM-DD` is given, every schema library accepts it.
pub fn format_words(format: &str) -> String {
    match format {
        "date" => "a date as YYYY-MM-DD",
        "date-time" => "a date-time in UTC as YYYY-MM-DDTHH:MM:SSZ",
        DATE_FORMAT => "a date as YYYY-MM-DD or a date-time in UTC as YYYY-MM-DDTHH:MM:SSZ",
        "time" => "a time in UTC as HH:MM:SSZ",
        "duration" => "an ISO 8601 duration such as P3DT4H30M",
        "email" => "an email address",
        "uri" | "url" => "a URL with its scheme",
        "uuid" => "a UUID",
        "ipv4" => "an IPv4 address",
        "ipv6" => "an IPv6 address",
        _ => return format!("text in the format \"{format}\""),
    }
    .to_owned()
}

/// Whether `value` meets the [`expectation`] for `branch`, as far as that can be checked without the host.
pub fn meets(branch: &Branch, value: Value) -> bool {
    let is_long_enough =
        |least: &String| least.parse().map_or(true, |least: usize| value.characters().chars().count() >= least);
    branch.types.admit(value)
        && branch.allows(value)
        && match value.kind() {
            Kind::Array => branch.item_count.contains(&value.len()),
            Kind::Object => branch.key_count.contains(&value.len()),
            Kind::String if branch.revival == Some(Revival::Date) => iso_date(&value.text()).is_some(),
            Kind::String if !stated(branch, "minLength").iter().all(is_long_enough) => false,
            _ => branch.is_within_limits(value),
        }
}
