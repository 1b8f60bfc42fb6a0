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

/// `opener` holds `KEY` where the key goes.
fn parameters(arguments: &Value, opener: &str, closer: &str) -> String {
    members(arguments, "", |key, value| opener.replace("KEY", key) + &raw(value, Value::to_string) + closer)
}

/// Each key as a tag, and each item of a list as `<item>`. `mark` stands before every tag.
fn elements(value: &Value, mark: &str) -> String {
    let element = |key: &str, value: &Value| format!("{mark}<{key}>{}{mark}</{key}>", elements(value, mark));
    match value {
        Value::Array(items) => items.iter().map(|item| element("item", item)).collect(),
        Value::Object(_) => members(value, "", element),
        _ => raw(value, Value::to_string),
    }
}

const MINIMAX: &str = "]<]minimax[>[";
const XML: &[&str] = &["</parameter>"];

#[rustfmt::skip]
pub const DIALECTS: &[Dialect] = &[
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
    Dialect { name: "muse-atem", reserved: &[], print: |name, args| {
        let before = format!("<|start|>assistant to={name}<|message|><atem:function_calls>\n<atem:invoke name=\"{name}\">\n");
        let parameters = parameters(args, "<atem:parameter name=\"KEY\">", "</atem:parameter>\n");
        around(before, parameters + "</atem:invoke>", "\n</atem:function_calls><|eom|>")
    } },
    Dialect { name: "kimi-k3", reserved: &[], print: |name, args| {
        let parameters = members(args, "", |key, value| {
            let kind = if value.is_string() { "string" } else { "object" };
            format!("<|open|>argument key=\"{key}\" type=\"{kind}\"<|sep|>{}<|close|>argument<|sep|>", raw(value, Value::to_string))
        });
        let before = format!("<|open|>tools<|sep|><|open|>call tool=\"{name}\" index=\"1\"<|sep|>");
        around(before, parameters + "<|close|>call<|sep|>", "<|close|>tools<|sep|><|close|>message<|sep|><|end_of_msg|>")
    } },
    Dialect { name: "minicpm5", reserved: &[], print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<param name=\"{key}\"><![CDATA[{}]]></param>", raw(value, python)));
        around(format!("<function name=\"{name}\">"), parameters + "</function>", "")
    } },
    Dialect { name: "minimax-m3", reserved: &[], print: |name, args| {
        let before = format!("{MINIMAX}<tool_call>\n{MINIMAX}<invoke name=\"{name}\">");
        around(before, elements(args, MINIMAX) + MINIMAX + "</invoke>", &format!("\n{MINIMAX}</tool_call>"))
    } },
    Dialect { name: "hunyuan", reserved: &[], print: |name, args| {
        let parameters = parameters(args, "<arg_key:3fa9>KEY</arg_key:3fa9>\n<arg_value:3fa9>", "</arg_value:3fa9>\n");
        around(format!("<tool_calls:3fa9>\n<tool_call:3fa9>{name}<tool_sep:3fa9>\n"), parameters + "</tool_call:3fa9>", "\n</tool_calls:3fa9>")
    } },
    Dialect { name: "k2-horizon", reserved: &[], print: |name, args| {
        let parameters = parameters(args, "<ifm|arg_key>KEY</ifm|arg_key>\n<ifm|arg_value>", "</ifm|arg_value>\n");
        around(format!("<ifm|tool_calls>\n<ifm|tool_call>{name}\n"), parameters + "</ifm|tool_call>", "\n</ifm|tool_calls>")
    } },
    Dialect { name: "xing4", reserved: &[], print: |name, args| {
        around(format!("<tool_call>{name}"), parameters(args, "<param_key>KEY</param_key><param_value>", "</param_value>") + "</tool_call>", "")
    } },
    Dialect { name: "step3", reserved: &[], print: |name, args| {
        let before = format!("<｜tool_calls_begin｜><｜tool_call_begin｜>function<｜tool_sep｜><steptml:invoke name=\"{name}\">");
        let parameters = parameters(args, "<steptml:parameter name=\"KEY\">", "</steptml:parameter>");
        around(before, parameters + "</steptml:invoke>", "<｜tool_call_end｜><｜tool_calls_end｜>")
    } },
    Dialect { name: "beam", reserved: &[], print: |name, args| {
        let parameters = parameters(args, "<rfl:parameter name=\"KEY\">\n", "\n</rfl:parameter>");
        around(format!("<|start|>assistant to={name}<|channel|>analysis <|constrain|>xml<|message|>"), parameters + "<|call|>", "")
    } },
    Dialect { name: "xai-function-call", reserved: XML, print: |name, args| {
        let parameters = parameters(args, "<parameter name=\"KEY\">", "</parameter>\n");
        around(format!("<xai:function_call name=\"{name}\">\n"), parameters + "</xai:function_call>", "")
    } },
    Dialect { name: "tag-named-xml", reserved: &[], print: |name, args| {
        let parameters = members(args, "", |key, value| format!("<{key}>\n{}\n</{key}>\n", raw(value, Value::to_string)));
        around(format!("<{name}>\n"), format!("{parameters}</{name}>"), "")
    } },
    Dialect { name: "solar-open", reserved: &[], print: |name, args| {
        around(format!("<|tool_calls|><|tool_call:begin|>a1b2<|tool_call:name|>{name}<|tool_call:args|>"), args.to_string(), "<|tool_call:end|><|calls|>")
    } },
    Dialect { name: "plamo3", reserved: &[], print: |name, args| {
        let tags = |text: &str| text.replace('(', "<|plamo:").replace(')', ":plamo|>");
        let before = tags(&format!("(begin_tool_requests)(begin_tool_request)(begin_tool_name){name}(end_tool_name)(begin_tool_arguments)"));
        around(before + "<|plamo:constrain|>json<|plamo:msg|>", args.to_string(), &tags("(end_tool_arguments)(end_tool_request)(end_tool_requests)"))
    } },
    Dialect { name: "functionary-v32", reserved: &[], print: |name, args| around(format!(">>>{name}\n"), args.to_string(), "") },
    Dialect { name: "arrow-tool-call", reserved: &[], print: |name, args| {
        let options = members(args, "", |key, value| format!("  --{key} {value}\n"));
        around(format!("[TOOL_CALL]\n{{tool => \"{name}\", args => {{\n"), options + "}", "}\n[/TOOL_CALL]")
    } },
    Dialect { name: "apertus", reserved: &[], print: |name, args| {
        around(format!("<|tools_prefix|>[{{\"{name}\": "), args.to_string(), "}]<|tools_suffix|>")
    } },
    Dialect { name: "ergo", reserved: &[], print: |name, args| envelope("<ctrl3>", "arguments", name, args, "<ctrl4>") },
    Dialect { name: "gigachat", reserved: &[], print: |name, args| envelope("function call<|role_sep|>\n", "arguments", name, args, "") },
    Dialect { name: "python-bare", reserved: &[], print: |name, args| around(name, keywords(args), "") },
    Dialect { name: "python-fenced", reserved: &[], print: |name, args| around(format!("```python\n{name}"), keywords(args), "\n```") },
    Dialect { name: "name-line", reserved: &[], print: |name, args| around(format!("{name}\n"), args.to_string(), "") },
    Dialect { name: "pythonic", reserved: &["\\", "C:\\new"], print: |name, args| around(format!("[\"{name}"), keywords(args), "\"]") },
    Dialect { name: "pythonic", reserved: &[], print: |name, args| around(format!("[{name}"), format!("({})", python(args)), "]") },
    Dialect { name: "json-bare", reserved: &[], print: |name, args| around(format!("{{\"{name}\": "), args.to_string(), "}") },
    Dialect { name: "json-bare", reserved: &[], print: |name, args| around(format!("[\"{name}\", "), args.to_string(), "]") },
    Dialect { name: "json-bare", reserved: &[], print: |name, args| around(format!("{{\"name\": \"{name}\", "), args.to_string()[1..].to_owned(), "") },
];
