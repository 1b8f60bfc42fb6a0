//! Every marker that can start a call, and what may follow it. A new dialect is a row here.

use super::readers::Reader::{self, *};

// The dialects that a rule elsewhere has to know by name.
const JSON_BARE: &str = "json-bare";
const JSON_FENCED: &str = "json-fenced";
pub const HERMES: &str = "hermes";
pub const QWEN_XML: &str = "qwen-xml";
pub const PYTHONIC: &str = "pythonic";
pub const REACT: &str = "react";
/// A call that came through a protocol's own field.
pub const NATIVE: &str = "native";

/// It has no markup, so it may as well be data.
pub fn is_plain_json(dialect: &str) -> bool {
    matches!(dialect, JSON_BARE | JSON_FENCED)
}

pub struct Opener {
    pub marker: &'static str,
    /// Tried in order, each with the name of the dialect that it would be.
    pub readings: &'static [(&'static str, Reader)],
    /// If this follows although no reading applies, a call was attempted all the same.
    pub closer: Option<&'static str>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A token that has no other use. The reader starts after it.
    Token,
    /// Text that has other uses, so what follows has to show that it is a call.
    Word,
    /// The start of a tag or header. The reader starts at it.
    Prefix,
    /// It follows the tool's name, whose own opener was lost. The reader starts at the name.
    AfterName,
}

const fn row(
    kind: Kind,
    marker: &'static str,
    closer: Option<&'static str>,
    readings: &'static [(&'static str, Reader)],
) -> Opener {
    Opener { marker, readings, closer, kind }
}

#[rustfmt::skip]
pub const OPENERS: &[Opener] = &[
    row(Kind::Token, "<tool_call>", Some("</tool_call>"), &[
        (HERMES, Envelope), ("granite", EnvelopeList), (QWEN_XML, Nested), ("glm", ArgTags),
        (PYTHONIC, PythonCalls), (HERMES, NamedJson),
    ]),
    row(Kind::Word, "<tools>", None, &[(HERMES, Envelope), (HERMES, EnvelopeList)]),
    row(Kind::Token, "[TOOL_CALLS]", None, &[
        ("mistral-array", EnvelopeList), ("mistral-array", Envelope), ("mistral-args", NamedJson),
    ]),
    row(Kind::AfterName, "[ARGS]", None, &[("mistral-args", NamedJson)]),
    row(Kind::AfterName, "[CALL_ID]", None, &[("mistral-args", NamedJson)]),
    row(Kind::Token, "<|python_tag|>", None, &[
        ("llama-json", Envelope), ("llama-json", EnvelopeList), (PYTHONIC, PythonCalls),
    ]),
    row(Kind::Token, "<|python_start|>", Some("<|python_end|>"), &[(PYTHONIC, PythonCalls), ("llama-json", Envelope)]),
    row(Kind::Token, "<|tool_call_start|>", Some("<|tool_call_end|>"), &[
        ("lfm2", EnvelopeList), ("lfm2", Envelope), ("lfm2", PythonCalls),
    ]),
    row(Kind::Token, "<｜tool▁calls▁begin｜>", None, &[("deepseek-v31", Nested), ("deepseek-v31", NamedJson)]),
    row(Kind::Token, "<｜tool▁call▁begin｜>", Some("<｜tool▁call▁end｜>"), &[("deepseek-v31", NamedJson)]),
    row(Kind::AfterName, "<｜tool▁sep｜>", None, &[("deepseek-v31", NamedJson)]),
    row(Kind::Token, "<|tool_calls_section_begin|>", None, &[("kimi-k2", Nested), ("kimi-k2", NamedJson)]),
    row(Kind::Token, "<|tool_call_begin|>", Some("<|tool_call_end|>"), &[("kimi-k2", NamedJson)]),
    row(Kind::AfterName, "<|tool_call_argument_begin|>", None, &[("kimi-k2", NamedJson)]),
    row(Kind::Prefix, "<|start|>", None, &[("harmony", Harmony)]),
    row(Kind::Prefix, "<|channel|>", None, &[("harmony", Harmony)]),
    row(Kind::Prefix, "assistantcommentary", None, &[("harmony", Harmony)]),
    row(Kind::Prefix, "commentary to=", None, &[("harmony", Harmony)]),
    row(Kind::Prefix, "to=functions.", None, &[("harmony", Harmony)]),
    row(Kind::Token, "<|tool_call|>", Some("<|/tool_call|>"), &[("granite", EnvelopeList), ("granite", Envelope)]),
    row(Kind::Token, "<function_call>", None, &[("granite", Envelope), ("granite", EnvelopeList)]),
    row(Kind::Word, "functools", None, &[("phi4-mini", EnvelopeList)]),
    row(Kind::Token, "<|START_ACTION|>", Some("<|END_ACTION|>"), &[("command-r", EnvelopeList), ("command-r", Envelope)]),
    row(Kind::Token, "<|action_start|>", None, &[("internlm", Nested), ("internlm", Envelope)]),
    row(Kind::Token, "<|plugin|>", Some("<|action_end|>"), &[("internlm", Envelope)]),
    row(Kind::Word, "Action:", None, &[("command-r", EnvelopeList), (REACT, Envelope), (REACT, ActionInput)]),
    row(Kind::Token, "<seed:tool_call>", Some("</seed:tool_call>"), &[("seed-oss", Xml)]),
    row(Kind::Token, "<minimax:tool_call>", Some("</minimax:tool_call>"), &[("invoke-xml", Xml)]),
    row(Kind::Token, "<function_calls>", Some("</function_calls>"), &[
        ("invoke-xml", Xml), (PYTHONIC, PythonCalls), ("granite", EnvelopeList),
    ]),
    row(Kind::Prefix, "<function", None, &[(QWEN_XML, Xml)]),
    row(Kind::Prefix, "<invoke", None, &[("invoke-xml", Xml)]),
    row(Kind::Prefix, "<｜", None, &[("deepseek-dsml", Xml)]),
    row(Kind::Prefix, "<‖", None, &[("deepseek-dsml", Xml)]),
    row(Kind::Prefix, "<|DSML", None, &[("deepseek-dsml", Xml)]),
    row(Kind::Prefix, "<||DSML", None, &[("deepseek-dsml", Xml)]),
    row(Kind::AfterName, "<arg_key>", None, &[("glm", ArgTags)]),
    row(Kind::Word, "```tool_code", None, &[("gemma-tool-code", PythonProgram)]),
    row(Kind::Token, "<start_function_call>", Some("<end_function_call>"), &[("function-gemma", Delimited)]),
    row(Kind::Token, "<|tool_call>", Some("<tool_call|>"), &[("gemma4", Delimited)]),
    row(Kind::Prefix, "call:", None, &[("gemma4", Delimited)]),
    row(Kind::Prefix, "```", None, &[(JSON_FENCED, Fenced)]),
    row(Kind::Prefix, "{", None, &[(JSON_BARE, Envelope)]),
    row(Kind::Prefix, "[", None, &[(JSON_BARE, EnvelopeList), (PYTHONIC, PythonCalls)]),
];

/// Closers that the rows above do not name. After a call, any closer is passed over.
pub const OTHER_CLOSERS: &[&str] = &[
    "</tools>",
    "</function>",
    "</function_call>",
    "</invoke>",
    "[/TOOL_CALLS]",
    "<｜tool▁calls▁end｜>",
    "<|tool_calls_section_end|>",
    "<start_function_response>",
    "<|tool_response>",
];

/// Never part of the content.
pub const END_OF_TURN: &[&str] = &[
    "<|im_end|>",
    "<|eot_id|>",
    "<|eom_id|>",
    "<|eot|>",
    "<|eom|>",
    "<|end|>",
    "<|call|>",
    "<|return|>",
    "<|endoftext|>",
    "<|end_of_text|>",
    "<|END_OF_TURN_TOKEN|>",
    "<|observation|>",
    "<｜end▁of▁sentence｜>",
    "<end_of_turn>",
    "<turn|>",
    "<seed:eos>",
    "</s>",
];

/// What stands between these is quoted, and never a call.
pub const QUOTATIONS: &[(&str, &str)] =
    &[("<tool_response>", "</tool_response>"), ("[TOOL_RESULTS]", "[/TOOL_RESULTS]")];
