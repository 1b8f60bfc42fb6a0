//! Converts the raw text of XML-like parameters to JSON, with the types that the tool's schema declares.

use std::ops::Range;

use super::cursor::Cursor;
use super::piece::Parameter;
use super::readers::python_container;
use super::{Finish, Tool, Toolbox};
use crate::json::{Fix, Kind, Parsed, Risk, Source, Transcript, parse_at, quoted};
use crate::schema::{Schema, ShapeId, Types};
use crate::sort::sort_by;
use crate::text::tag::{Style, Tag, tag_at};

/// How many levels of nested elements are read as lists and objects. Each level scans its text once more.
const MAX_DEPTH: usize = 16;

/// Writes the parameters as one JSON object. `start` is the offset in the text that it maps to if there are none.
pub fn transcribe(text: &str, start: usize, parameters: &[Parameter], tool: &Tool) -> Result<Parsed<'static>, String> {
    let (start, schema) = (parameters.first().map_or(start, |first| first.key.start), &*tool.parameters);
    let mut writer = Writer { text, schema, transcript: Transcript::new(start), end: start, has_debris: false };
    writer.container(Kind::Object, parameters, &[schema.root()], 0);
    if writer.has_debris {
        return Err("the tags of a list or an object do not pair up".to_owned());
    }
    writer.transcript.finish(text).map_err(|error| error.problem.to_string())
}

struct Writer<'a> {
    text: &'a str,
    schema: &'a Schema,
    transcript: Transcript,
    /// The offset in the text up to which JSON has been written.
    end: usize,
    /// A value that was written as a string holds tags that were meant as a list or an object.
    has_debris: bool,
}

impl<'a> Writer<'a> {
    fn write(&mut self, end: usize, json: &str) {
        self.transcript.write(end, json);
        self.end = end;
    }

    fn container(&mut self, kind: Kind, members: &[Parameter], shapes: &[ShapeId], depth: usize) {
        let (is_object, schema) = (kind == Kind::Object, self.schema);
        self.write(self.end, if is_object { "{" } else { "[" });
        for (index, member) in members.iter().enumerate() {
            let key = &self.text[member.key.clone()];
            self.write(member.key.start, if index > 0 { "," } else { "" });
            if is_object {
                self.write(member.key.end, &quoted(key));
            }
            self.write(member.value.start, if is_object { ":" } else { "" });
            let branches = shapes.iter().flat_map(|&shape| schema.branches(shape));
            let branches = branches.filter(|branch| depth == 0 || branch.admits(Types::of(kind)));
            let mut inner =
                Vec::from_iter(branches.map(|it| if is_object { it.shape_under(key) } else { it.item(index) }));
            if inner.len() > 1 {
                sort_by(&mut inner, ShapeId::cmp);
                inner.dedup();
            }
            self.value(member, &inner, depth);
        }
        self.write(self.end, if is_object { "}" } else { "]" });
    }

    fn value(&mut self, parameter: &Parameter, shapes: &[ShapeId], depth: usize) {
        let end = parameter.value.end;
        if let Some((kind, children)) = self.elements(parameter, shapes).filter(|_| depth < MAX_DEPTH) {
            self.container(kind, &children, shapes, depth + 1);
            return self.write(end, "");
        }
        match self.typed_value(parameter, shapes) {
            // These templates print Python's True and None, so that is not reported as a repair.
            Some(value) if value.has_fix(Fix::Literal) && !value.tree.root().is_container() => {
                self.write(end, value.tree.text())
            }
            Some(value) => self.transcript.embed(&value),
            None => {
                self.has_debris |= self.is_debris(parameter, shapes);
                self.write(end, &quoted(&self.text[parameter.value.clone()]));
            }
        }
        self.end = end;
    }

    /// Whether a value holds broken list or object tags. `a</item><item>b</item>` would otherwise become a list of one
    /// string.
    fn is_debris(&self, parameter: &Parameter, shapes: &[ShapeId]) -> bool {
        let written = &self.text[parameter.value.clone()];
        let has_tags = written.contains("item>") || (parameter.is_element && written.contains("</"));
        (has_tags && !self.admits(shapes, Types::STRING)) || (parameter.is_element && written.contains("[>[<"))
    }

    fn admits(&self, shapes: &[ShapeId], types: Types) -> bool {
        shapes.iter().any(|&shape| self.schema.admits(shape, types))
    }

    /// Reads `<item>a</item><item>b</item>` as a list, and `<room>a</room>` as an object. If the schema allows a
    /// string, the tags are taken as that string's text, unless they are a template's special tokens.
    fn elements(&self, parameter: &Parameter, shapes: &[ShapeId]) -> Option<(Kind, Vec<Parameter>)> {
        let (admits, written) = (|types| self.admits(shapes, types), self.text[parameter.value.clone()].trim_start());
        let (may_be_list, may_be_object) = (admits(Types::of(Kind::Array)), admits(Types::of(Kind::Object)));
        let is_container = !admits(Types::STRING) && (may_be_list || may_be_object);
        if written.is_empty() {
            let kind = if may_be_list { Kind::Array } else { Kind::Object };
            return (is_container && parameter.is_element).then_some((kind, Vec::new()));
        }
        let source = Source { text: &self.text[..parameter.value.end], complete: true };
        let first = tag_at(source, parameter.value.end - written.len()).ok()??;
        if !is_container && first.style != Style::Escaped {
            return None;
        }
        let children = children(source, first)?;
        let is_list = children.iter().all(|child| self.text[child.key.clone()] == *first.name)
            && match first.name {
                "item" => may_be_list || !may_be_object,
                // This may be ["<b>a</b>"] without its brackets, so a single element with another name is not a list.
                _ => !may_be_object && (children.len() > 1 || parameter.is_element),
            };
        let is_object = may_be_object || first.style == Style::Escaped;
        (is_list || is_object).then_some((if is_list { Kind::Array } else { Kind::Object }, children))
    }

    /// Parses the value as JSON or Python, if the schema calls for that. `None` means that it stays a string.
    fn typed_value(&self, parameter: &Parameter, shapes: &[ShapeId]) -> Option<Parsed<'a>> {
        let (text, admits) = (self.text, |types| self.admits(shapes, types));
        let is_untyped = shapes.iter().all(|&shape| shape == ShapeId::ANY);
        let may_be_string = parameter.is_string.unwrap_or_else(|| admits(Types::STRING));
        if parameter.is_string == Some(true) || (may_be_string && !admits(Types::CONTAINER) && !admits(Types::NULL)) {
            return None;
        }
        let text = text[..parameter.value.end].trim_end();
        let start = text.len() - text.get(parameter.value.start..)?.trim_start().len();
        let as_json = parse_at(text, start).filter(|value| value.span.end == text.len());
        let source = Source { text, complete: true };
        let cursor = Cursor { source, at: start, tools: &Toolbox::of(Vec::new()), finish: Finish::Stopped };
        let value = match as_json {
            Some(value) if value.fixes.is_empty() => value,
            faulty => python_container(cursor).or(faulty)?,
        };
        let is_harmless = |fix: Fix| fix.risk() <= Risk::Safe && !matches!(fix, Fix::NumberForm | Fix::Comment);
        let is_plain = value.fixes.iter().all(|fix| is_harmless(fix.tag));
        let is_typed = match value.tree.root().kind() {
            _ if !may_be_string => !value.has_fix(Fix::BareWord),
            // Templates print None and lists this way even if a string is allowed too, so do not take them for text.
            Kind::Null => is_plain && admits(Types::NULL),
            kind @ (Kind::Array | Kind::Object) => {
                is_plain && admits(Types::of(kind)) && !text[start..].starts_with('(')
            }
            Kind::String => false,
            _ => is_plain && is_untyped,
        };
        is_typed.then_some(value)
    }
}

/// The elements from `first` to the end of `source`, if it holds nothing else.
fn children(source: Source, first: Tag) -> Option<Vec<Parameter>> {
    let (mut children, mut at) = (Vec::new(), first.start);
    while at < source.text.len() {
        let is_plain =
            |tag: &Tag| tag.style == first.style && !tag.has_closing_mark && tag.attributes().next().is_none();
        let opener = tag_at(source, at).ok()?.filter(is_plain)?;
        let closer = if opener.is_empty { opener.end..opener.end } else { closer_of(source, &opener)? };
        let key = opener.name_start..opener.name_start + opener.name.len();
        let value = without_cdata(source.text, opener.end..closer.start);
        children.push(Parameter { is_element: true, ..Parameter::new(key, value) });
        at = source.skip_blanks(closer.end);
    }
    Some(children)
}

fn closer_of(source: Source, opener: &Tag) -> Option<Range<usize>> {
    let mut depth = 0_usize;
    let brackets = memchr::memchr_iter(source.bytes()[opener.start], &source.bytes()[opener.end..]);
    let tags = brackets.filter_map(|offset| tag_at(source, opener.end + offset).ok()?);
    for tag in tags.filter(|tag| tag.name == opener.name && tag.style == opener.style && !tag.is_empty) {
        match (tag.has_closing_mark, depth) {
            (true, 0) => return Some(tag.start..tag.end),
            (true, _) => depth -= 1,
            (false, _) => depth += 1,
        }
    }
    None
}

fn without_cdata(text: &str, value: Range<usize>) -> Range<usize> {
    let (opener, closer) = ("<![CDATA[", "]]>");
    let inside = text[value.clone()].strip_prefix(opener).and_then(|rest| rest.strip_suffix(closer));
    if inside.is_some() { value.start + opener.len()..value.end - closer.len() } else { value }
}
