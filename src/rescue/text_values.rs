//! Giving the raw text of XML-like parameters the types that the schema declares.

use super::cursor::Cursor;
use super::piece::Parameter;
use super::readers::python_container;
use super::{Finish, Tool, Toolbox};
use crate::json::{Fix, Kind, Parsed, Risk, Source, SyntaxError, Transcript, parse_at, quoted};
use crate::schema::{ShapeId, Types};

/// The parameters as one JSON object. `start` is where to put it if there are none.
pub fn transcribe(
    text: &str,
    start: usize,
    parameters: &[Parameter],
    tool: &Tool,
) -> Result<Parsed<'static>, SyntaxError> {
    let mut end = parameters.first().map_or(start, |first| first.key.start);
    let mut transcript = Transcript::new(end);
    transcript.write(end, "{");
    for (index, parameter) in parameters.iter().enumerate() {
        let key = &text[parameter.key.clone()];
        transcript.write(parameter.key.start, if index > 0 { "," } else { "" });
        transcript.write(parameter.key.end, &quoted(key));
        transcript.write(parameter.value.start, ":");
        end = parameter.value.end;
        match typed_value(text, parameter, key, tool) {
            // True and None are how these templates print them, and no fault.
            Some(value) if value.has_fix(Fix::Literal) && !value.tree.root().is_container() => {
                transcript.write(end, value.tree.text())
            }
            Some(value) => transcript.embed(&value),
            None => transcript.write(end, &quoted(&text[parameter.value.clone()])),
        }
    }
    transcript.write(end, "}");
    transcript.finish(text)
}

/// `None` where the text is a string.
fn typed_value<'a>(text: &'a str, parameter: &Parameter, key: &str, tool: &Tool) -> Option<Parsed<'a>> {
    let schema = &tool.parameters;
    let shapes = schema.branches(schema.root()).iter().map(|branch| branch.shape_under(key));
    let admits = |types| shapes.clone().any(|shape| schema.admits(shape, types));
    let is_untyped = shapes.clone().all(|shape| shape == ShapeId::ANY);
    let may_be_string = parameter.is_string.unwrap_or_else(|| admits(Types::STRING));
    if parameter.is_string == Some(true) || (may_be_string && !admits(Types::CONTAINER) && !admits(Types::NULL)) {
        return None;
    }
    let text = text[..parameter.value.end].trim_end();
    let start = text.len() - text.get(parameter.value.start..)?.trim_start().len();
    let as_json = parse_at(text, start).filter(|value| value.span.end == text.len());
    let source = Source { text, complete: true };
    let cursor = Cursor { source, at: start, tools: &Toolbox(Vec::new()), finish: Finish::Stopped };
    let value = match as_json {
        Some(value) if value.fixes.is_empty() => value,
        faulty => python_container(cursor).or(faulty)?,
    };
    let is_harmless = |fix: Fix| fix.risk() <= Risk::Safe && !matches!(fix, Fix::NumberForm | Fix::Comment);
    let is_plain = value.fixes.iter().all(|fix| is_harmless(fix.tag));
    let is_typed = match value.tree.root().kind() {
        _ if !may_be_string => !value.has_fix(Fix::BareWord),
        // A template prints None and lists in the same way under a union, so there they are not text.
        Kind::Null => is_plain && admits(Types::NULL),
        kind @ (Kind::Array | Kind::Object) => is_plain && admits(Types::of(kind)) && !text[start..].starts_with('('),
        Kind::String => false,
        _ => is_plain && is_untyped,
    };
    is_typed.then_some(value)
}
