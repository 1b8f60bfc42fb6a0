//! Rewrites type names that come from Python annotations, such as `float` or `List[str]`, as standard JSON Schema. This
//! happens before anything else reads the schema.

use super::references::subschemas;
use super::types::types_named;
use crate::json::{Kind, Lookup, Splices, Value};
use crate::words::is_among;

/// No real annotation is longer, and this bounds the recursion.
const MAX_ANNOTATION: usize = 200;

/// Stands for every type, which JSON Schema has no name for.
const ANY: &str = "any";

/// Each JSON Schema type, with the names for it in lower case.
const NAMES: [(&str, &str); 8] = [
    ("string", "string str char"),
    ("integer", "integer int long"),
    ("number", "number float double"),
    ("boolean", "boolean bool"),
    ("null", "null none nonetype"),
    ("array", "array list tuple set frozenset sequence iterable arraylist"),
    ("object", "object dict dictionary mapping map hashmap"),
    (ANY, ANY),
];

/// One of the types that an annotation allows.
struct Alternative {
    name: &'static str,
    /// The schema of a list's items or of a dictionary's values.
    contents: Option<String>,
}

/// The text of `root` with its Python type names replaced, or `None` if it has none. An unknown name is left for the
/// validator to reject.
pub fn translated(root: Value) -> Option<String> {
    if !root.tree().values().any(has_foreign_type) {
        return None;
    }
    let mut splices = Splices::default();
    translate(root, &mut splices);
    (!splices.is_empty()).then(|| splices.apply(root.tree().text(), root.span()).into_owned())
}

fn has_foreign_type(schema: Value) -> bool {
    let is_foreign = |name: Value| name.kind() == Kind::String && types_named(name).is_none();
    schema.get("type").is_some_and(|names| is_foreign(names) || names.items().any(is_foreign))
}

fn translate(schema: Value, splices: &mut Splices<()>) {
    for member in schema.entries().filter(|member| member.key.is("type") && has_foreign_type(schema)) {
        if let Some(alternatives) = stated(member.value) {
            splices.add(member.key.span().start..member.value.span().end, &keywords(&alternatives, Some(schema)), ());
        }
    }
    // `dependentRequired` holds property names, not schemas, so a key `type` in it must not be translated.
    for inner in subschemas(schema, &|keyword| keyword != "dependentRequired") {
        translate(inner, splices);
    }
}

/// What the value of a `type` keyword allows: one annotation, or a list of them.
fn stated(names: Value) -> Option<Vec<Alternative>> {
    let mut alternatives = Vec::new();
    for name in names.items().chain(names.of_kind(Kind::String)) {
        let name = name.string().filter(|name| name.len() <= MAX_ANNOTATION)?.to_ascii_lowercase();
        // "str, optional" and "int, default=5" come from docstrings. The remark is dropped, since `required` covers it.
        let (annotation, remark) = split_outside_brackets(&name, b',');
        let is_known = |remark: &str| ["optional", "default", "required"].iter().any(|it| remark.starts_with(it));
        if !remark.is_none_or(is_known) {
            return None;
        }
        read(annotation, &mut alternatives)?;
    }
    Some(alternatives)
}

/// Adds what `annotation` allows, such as `optional[list[str]]` or `int | none`.
fn read(annotation: &str, alternatives: &mut Vec<Alternative>) -> Option<()> {
    if let (first, Some(rest)) = split_outside_brackets(annotation, b'|') {
        read(first, alternatives)?;
        return read(rest, alternatives);
    }
    let (head, mut unread) = match annotation.split_once('[') {
        Some((head, rest)) => (head, Some(rest.strip_suffix(']')?)),
        None => (annotation, None),
    };
    let mut parameters = Vec::new();
    while let Some((parameter, rest)) = unread.map(|list| split_outside_brackets(list, b',')) {
        parameters.extend((parameter != "...").then_some(parameter));
        unread = rest;
    }
    let head = head.strip_prefix("typing.").unwrap_or(head);
    if matches!(head, "optional" | "union") && !parameters.is_empty() {
        parameters.extend((head == "optional").then_some("none"));
        return parameters.iter().try_for_each(|parameter| read(parameter, alternatives));
    }
    let &(name, _) = NAMES.iter().find(|(_, names)| is_among(head, names))?;
    // The keys of an object are strings whatever `dict[int, str]` says. A tuple's items may be any of its types.
    let contained = match (name, parameters.as_slice()) {
        ("object", [_, values]) => std::slice::from_ref(values),
        ("array", all) | (_, all @ []) => all,
        _ => return None,
    };
    let mut inner = Vec::new();
    contained.iter().try_for_each(|parameter| read(parameter, &mut inner))?;
    let contents = (!inner.is_empty()).then(|| format!("{{{}}}", keywords(&inner, None)));
    alternatives.push(Alternative { name, contents });
    Some(())
}

/// Splits `text` at the first `separator` outside square brackets, and trims both parts.
fn split_outside_brackets(text: &str, separator: u8) -> (&str, Option<&str>) {
    let mut depth = 0;
    let at = text.bytes().position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0 && byte == separator
    });
    (text[..at.unwrap_or(text.len())].trim_ascii(), at.map(|at| text[at + 1..].trim_ascii()))
}

/// The JSON Schema members that express `alternatives`. An `items` or `additionalProperties` in `schema` is kept.
fn keywords(alternatives: &[Alternative], schema: Option<Value>) -> String {
    let allows_any = alternatives.iter().any(|it| it.name == ANY);
    let (mut names, mut of_contents) = (Vec::new(), String::new());
    for (name, _) in &NAMES[..NAMES.len() - 1] {
        let mut named = alternatives.iter().filter(|it| it.name == *name);
        let (first, second) = (named.next(), named.next());
        names.extend((allows_any || first.is_some()).then_some(*name));
        let keyword = if *name == "array" { "items" } else { "additionalProperties" };
        // One `items` cannot describe both lists of `list[int] | list[str]`.
        if let (Some(Alternative { contents: Some(contents), .. }), None) = (first, second)
            && !allows_any
            && schema.at(keyword).is_none()
        {
            of_contents.extend([",\"", keyword, "\":", contents]);
        }
    }
    match names.as_slice() {
        [name] => format!(r#""type":"{name}"{of_contents}"#),
        _ => format!(r#""type":["{}"]{of_contents}"#, names.join(r#"",""#)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::json::parse_strict;

    fn translated(schema: &Value) -> Option<Value> {
        let text = super::translated(parse_strict(&schema.to_string()).unwrap().root())?;
        Some(serde_json::from_str(&text).unwrap())
    }

    #[test]
    fn reads_an_annotation() {
        let (string, integer) = (json!({ "type": "string" }), json!({ "type": "integer" }));
        let any = json!({ "type": ["string", "integer", "number", "boolean", "null", "array", "object"] });
        for (name, meaning) in [
            (json!("float"), json!({ "type": "number" })),
            (json!("String"), string.clone()),
            (json!("str, optional"), string.clone()),
            (json!("int, default=5"), integer.clone()),
            (json!("Any"), any.clone()),
            (json!(["int", "long", "None"]), json!({ "type": ["integer", "null"] })),
            (json!("Optional[int]"), json!({ "type": ["integer", "null"] })),
            (json!("Union[int, str]"), json!({ "type": ["string", "integer"] })),
            (json!("typing.List[str]"), json!({ "type": "array", "items": string })),
            (json!("list[str] | None"), json!({ "type": ["null", "array"], "items": string })),
            (json!("list[str] | list[int]"), json!({ "type": "array" })),
            (json!("Tuple[int, ...], optional"), json!({ "type": "array", "items": integer })),
            (json!("Dict[str, Any]"), json!({ "type": "object", "additionalProperties": any })),
            (json!("List[List[int]]"), json!({ "type": "array", "items": { "type": "array", "items": integer } })),
        ] {
            assert_eq!(translated(&json!({ "type": name })), Some(meaning), "{name}");
        }
    }

    #[test]
    fn keeps_the_items_that_a_schema_states() {
        let schema = json!({ "type": "List[str]", "items": { "type": "int" } });
        assert_eq!(translated(&schema), Some(json!({ "type": "array", "items": { "type": "integer" } })));
    }

    #[test]
    fn leaves_a_name_that_means_nothing_known() {
        let deep = format!("{}int{}", "list[".repeat(10_000), "]".repeat(10_000));
        for name in ["strnig", "", "List[Order]", "List[int", "int[str]", "Optional", "str, int", "int |", &deep] {
            assert_eq!(translated(&json!({ "type": name })), None, "{name}");
        }
        assert_eq!(translated(&json!({ "type": ["int", 1] })), None);
    }

    #[test]
    fn leaves_data_and_the_names_of_properties() {
        let data = json!({ "type": "float" });
        let schema = |name| {
            json!({
                "properties": { "type": { "type": name }, "default": { "anyOf": [{ "type": name }] } },
                "dependentRequired": { "type": ["list"] },
                "enum": [data], "const": data, "default": data, "examples": [data],
            })
        };
        assert_eq!(translated(&schema("str")), Some(schema("string")));
        assert_eq!(translated(&schema("string")), None);
    }
}
