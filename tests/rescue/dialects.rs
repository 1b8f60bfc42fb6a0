//! A printer for each dialect, after the models' own chat templates.

use serde_json::{Value, json};

pub struct Dialect {
    pub name: &'static str,
    /// The text before the arguments, the arguments, and the text after them.
    pub print: fn(&str, &Value) -> [String; 3],
    /// Text that cannot stand in a string, since the dialect has no escapes.
    pub reserved: &'static [&'static str],
}

fn around(before: impl Into<String>, arguments: String, after: &str) -> [String; 3] {
    [before.into(), arguments, after.to_owned()]
}

fn envelope(before: &str, key: &str, name: &str, arguments: &Value, after: &str) -> [String; 3] {
    around(format!("{before}{{\"name\": \"{name}\", \"{key}\": "), arguments.to_string(), &format!("}}{after}"))
}

fn members(arguments: &Value, separator: &str, print: impl Fn(&str, &Value) -> String) -> String {
    arguments.as_object().unwrap().iter().map(|(key, value)| print(key, value)).collect::<Vec<_>>().join(separator)
}

fn python(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.to_owned(),
        Value::String(text) => {
            format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n").replace('\0', "\\x00"))
        }
        Value::Array(items) => format!("[{}]", items.iter().map(python).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{{}}}", members(value, ", ", |key, value| format!("'{key}': {}", python(value)))),
        Value::Number(number) => number.to_string(),
    }
}

fn keywords(arguments: &Value) -> String {
    format!("({})", members(arguments, ", ", |key, value| format!("{key}={}", python(value))))
}

fn gemma(value: &Value, delimiter: &str) -> String {
    match value {
        Value::String(text) => format!("{delimiter}{text}{delimiter}"),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| gemma(item, delimiter)).collect::<Vec<_>>().join(","))
        }
        Value::Object(_) => {
            format!("{{{}}}", members(value, ",", |key, value| format!("{key}:{}", gemma(value, delimiter))))
        }
        _ => value.to_string(),
    }
}

/// Strings raw, and the rest as `other` prints it.
fn raw(value: &Value, other: fn(&Value) -> String) -> String {
    value.as_str().map_or_else(|| other(value), str::to_owned)
}

const XML: &[&str] = &["</parameter>"];

#[rustfmt::skip]
pub const DIALECTS: [Dialect; 26] = [
    Dialect { name: "json-bare", reserved: &[], print: |name, args| envelope("", "arguments", name, args, "") },
    Dialect { name: "json-fenced", reserved: &[], print: |name, args| envelope("```json\n", "args", name, args, "\n```") },
    Dialect { name: "hermes", reserved: &[], print: |name, args| envelope("<tool_call>\n", "arguments", name, args, "\n</tool_call>") },
    Dialect { name: "mistral-array", reserved: &[], print: |name, args| envelope("[TOOL_CALLS] [", "arguments", name, args, "]") },
    Dialect { name: "llama-json", reserved: &[], print: |name, args| envelope("<|python_tag|>", "parameters", name, args, "<|eom_id|>") },
    Dialect { name: "granite", reserved: &[], print: |name, args| envelope("<|tool_call|>[", "arguments", name, args, "]") },
    Dialect { name: "phi4-mini", reserved: &[], print: |name, args| envelope("functools[", "arguments", name, args, "]") },
    Dialect { name: "internlm", reserved: &[], print: |name, args| {
        envelope("<|action_start|><|plugin|>\n", "parameters", name, args, "<|action_end|>")
    } },
    Dialect { name: "command-r", reserved: &[], print: |name, args| {
        around(format!("<|START_ACTION|>[{{\"tool_call_id\": \"0\", \"tool_name\": {}, \"parameters\": ", json!(name)), args.to_string(), "}]<|END_ACTION|>")
    } },
    Dialect { name: "mistral-args", reserved: &[], print: |name, args| {
        around(format!("[TOOL_CALLS]{name}[CALL_ID]a1b2c3d4e[ARGS]"), args.to_string(), "")
    } },
    Dialect { name: "llama-function-tag", reserved: &[], print: |name, args| around(format!("<function={name}>"), args.to_string(), "</function>") },
    Dialect { name: "deepseek-v3", reserved: &[], print: |name, args| {
        let before = format!("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>{name}\n```json\n");
        around(before, args.to_string(), "\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>")
    } },
    Dialect { name: "deepseek-v31", reserved: &[], print: |name, args| {
        around(format!("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>{name}<｜tool▁sep｜>"), args.to_string(), "<｜tool▁call▁end｜><｜tool▁calls▁end｜>")
    } },
    Dialect { name: "kimi-k2", reserved: &[], print: |name, args| {
        let before = format!("<|tool_calls_section_begin|><|tool_call_begin|>functions.{name}:0<|tool_call_argument_begin|>");
        around(before, args.to_string(), "<|tool_call_end|><|tool_calls_section_end|>")
    } },
    Dialect { name: "harmony", reserved: &[], print: |name, args| {
        around(format!("<|channel|>commentary to=functions.{name} <|constrain|>json<|message|>"), args.to_string(), "<|call|>")
    } },
    Dialect { name: "react", reserved: &[], print: |name, args| around(format!("Action: {name}\nAction Input: "), args.to_string(), "") },
    Dialect { name: "qwen-xml", reserved: XML, print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<parameter={key}>\n{}\n</parameter>\n", raw(value, Value::to_string)));
        around(format!("<tool_call>\n<function={name}>\n"), parameters + "</function>", "\n</tool_call>")
    } },
    Dialect { name: "seed-oss", reserved: XML, print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<parameter={key}>{}</parameter>\n", raw(value, python)));
        around(format!("<seed:tool_call>\n<function={name}>\n"), parameters + "</function>", "\n</seed:tool_call>")
    } },
    Dialect { name: "invoke-xml", reserved: XML, print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<parameter name=\"{key}\">{}</parameter>\n", raw(value, Value::to_string)));
        around(format!("<minimax:tool_call>\n<invoke name=\"{name}\">\n"), parameters + "</invoke>", "\n</minimax:tool_call>")
    } },
    Dialect { name: "deepseek-dsml", reserved: XML, print: |name, args| {
        let parameters = members(args, "", |key, value| {
            format!("<｜DSML｜parameter name=\"{key}\" string=\"{}\">{}</｜DSML｜parameter>\n", value.is_string(), raw(value, Value::to_string))
        });
        around(format!("<｜DSML｜function_calls>\n<｜DSML｜invoke name=\"{name}\">\n"), parameters + "</｜DSML｜invoke>", "\n</｜DSML｜function_calls>")
    } },
    Dialect { name: "glm", reserved: &["</arg_value>"], print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<arg_key>{key}</arg_key>\n<arg_value>{}</arg_value>\n", raw(value, Value::to_string)));
        around(format!("<tool_call>{name}\n"), parameters + "</tool_call>", "")
    } },
    Dialect { name: "pythonic", reserved: &[], print: |name, args| around(format!("[{name}"), keywords(args), "]") },
    Dialect { name: "lfm2", reserved: &[], print: |name, args| around(format!("<|tool_call_start|>[{name}"), keywords(args), "]<|tool_call_end|>") },
    Dialect { name: "gemma-tool-code", reserved: &[], print: |name, args| around(format!("```tool_code\nprint(default_api.{name}"), keywords(args), ")\n```") },
    Dialect { name: "function-gemma", reserved: &["<escape>"], print: |name, args| {
        around(format!("<start_function_call>call:{name}"), gemma(args, "<escape>"), "<end_function_call>")
    } },
    Dialect { name: "gemma4", reserved: &["<|\"|>"], print: |name, args| around(format!("<|tool_call>call:{name}"), gemma(args, "<|\"|>"), "<tool_call|>") },
];
