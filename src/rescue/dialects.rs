//! Every marker that can start a call, and what may follow it. A new dialect is a row here.

use Kind::*;
use Reader::*;

/// A way to write calls. Rules elsewhere ask for these traits, and never compare a name.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub name: &'static str,
    /// It has tokens or tags that only a call has, so it counts even where it ends the reasoning.
    pub has_markup: bool,
    /// It is JSON and nothing else, so it may as well be data.
    pub is_plain_json: bool,
    /// Sentences and programs are full of what it looks like, so it counts only where nothing follows on its line.
    pub needs_own_line: bool,
    /// The model should stop after the call, so whatever follows is its invention.
    pub ends_reply: bool,
    /// Each value stands on lines of its own, and those line breaks are no part of it.
    pub frames_values: bool,
    /// Its name where the arguments are JSON in place of parameter tags.
    pub name_with_json: &'static str,
}

const fn named(name: &'static str) -> Dialect {
    Dialect {
        name,
        has_markup: true,
        is_plain_json: false,
        needs_own_line: false,
        ends_reply: false,
        frames_values: false,
        name_with_json: name,
    }
}

const JSON_BARE: Dialect = Dialect { has_markup: false, is_plain_json: true, ..named("json-bare") };
const JSON_FENCED: Dialect = Dialect { name: "json-fenced", ..JSON_BARE };
const PYTHONIC: Dialect = named("pythonic");
const PYTHONIC_BARE: Dialect = Dialect { has_markup: false, ..PYTHONIC };
const PYTHON_FENCED: Dialect = Dialect { name: "python-fenced", ..PYTHONIC_BARE };
const PYTHON_BARE: Dialect = Dialect { name: "python-bare", needs_own_line: true, ..PYTHONIC_BARE };
const NAME_LINE: Dialect = Dialect { name: "name-line", ..PYTHON_BARE };
const QWEN_XML: Dialect = Dialect { frames_values: true, name_with_json: "llama-function-tag", ..named("qwen-xml") };
const REACT: Dialect = Dialect { has_markup: false, ends_reply: true, ..named("react") };
const COMMAND_R: Dialect = named("command-r");
const DEEPSEEK: Dialect = named("deepseek-v31");
const GRANITE: Dialect = named("granite");
pub const HERMES: Dialect = named("hermes");
/// For a call that was cut off or lost its markers before it showed its dialect.
pub const UNKNOWN: Dialect = named("unknown");
/// The name given to a call that came through a protocol's own field.
pub const NATIVE: &str = "native";

#[derive(Clone, Copy)]
pub enum Reader {
    /// `{"name": .., "arguments": ..}`, one or several.
    Envelope,
    /// `[{"name": .., "arguments": ..}]`
    EnvelopeList,
    /// A name, perhaps separators, and the arguments as JSON.
    NamedJson,
    /// ReAct's name and `Action Input:`.
    ActionInput,
    Harmony,
    /// `<function=..>` and `<invoke name="..">`, with parameters or JSON inside.
    Xml,
    /// A name, then `<arg_key>` and `<arg_value>` in turn.
    ArgTags,
    PythonCalls,
    /// A fence that may hold calls, or any other Python.
    PythonProgram,
    /// `f(a=1), g(b=2)`, with no brackets or marker.
    BarePython,
    /// A fence for Python or data, with nothing but calls in it.
    PythonFence,
    /// A name that starts its line, and then JSON.
    NameLine,
    /// `call:name{key:<escape>text<escape>}`
    Delimited,
    /// Another marker, which decides.
    Nested,
    /// A fence for data, and then another marker.
    Fenced,
}

/// Tried in order, each with the dialect that it would be.
type Readings = &'static [(Dialect, Reader)];

pub struct Opener {
    pub marker: &'static str,
    pub readings: Readings,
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

const fn row(kind: Kind, marker: &'static str, closer: Option<&'static str>, readings: Readings) -> Opener {
    Opener { marker, readings, closer, kind }
}

#[rustfmt::skip]
pub const OPENERS: &[Opener] = &[
    row(Token, "<tool_call>", Some("</tool_call>"), &[
        (HERMES, Envelope), (GRANITE, EnvelopeList), (QWEN_XML, Nested), (named("glm"), ArgTags),
        (PYTHONIC, PythonCalls), (HERMES, NamedJson),
    ]),
    row(Word, "<tools>", None, &[(HERMES, Envelope), (HERMES, EnvelopeList)]),
    row(Token, "[TOOL_CALLS]", None, &[
        (named("mistral-array"), EnvelopeList), (named("mistral-array"), Envelope), (named("mistral-args"), NamedJson),
    ]),
    row(AfterName, "[ARGS]", None, &[(named("mistral-args"), NamedJson)]),
    row(AfterName, "[CALL_ID]", None, &[(named("mistral-args"), NamedJson)]),
    row(Token, "<|python_tag|>", None, &[
        (named("llama-json"), Envelope), (named("llama-json"), EnvelopeList), (PYTHONIC, PythonCalls),
    ]),
    row(Token, "<|python_start|>", Some("<|python_end|>"), &[(PYTHONIC, PythonCalls), (named("llama-json"), Envelope)]),
    row(Token, "<|tool_call_start|>", Some("<|tool_call_end|>"), &[
        (named("lfm2"), EnvelopeList), (named("lfm2"), Envelope), (named("lfm2"), PythonCalls),
    ]),
    row(Token, "<｜tool▁calls▁begin｜>", None, &[(DEEPSEEK, Nested), (DEEPSEEK, NamedJson)]),
    row(Token, "<｜tool▁call▁begin｜>", Some("<｜tool▁call▁end｜>"), &[(DEEPSEEK, NamedJson)]),
    row(AfterName, "<｜tool▁sep｜>", None, &[(DEEPSEEK, NamedJson)]),
    row(Token, "<|tool_calls_section_begin|>", None, &[(named("kimi-k2"), Nested), (named("kimi-k2"), NamedJson)]),
    row(Token, "<|tool_call_begin|>", Some("<|tool_call_end|>"), &[(named("kimi-k2"), NamedJson)]),
    row(AfterName, "<|tool_call_argument_begin|>", None, &[(named("kimi-k2"), NamedJson)]),
    row(Prefix, "<|start|>", None, &[(named("harmony"), Harmony)]),
    row(Prefix, "<|channel|>", None, &[(named("harmony"), Harmony)]),
    row(Prefix, "assistantcommentary", None, &[(named("harmony"), Harmony)]),
    row(Prefix, "commentary to=", None, &[(named("harmony"), Harmony)]),
    row(Prefix, "to=functions.", None, &[(named("harmony"), Harmony)]),
    row(Token, "<|tool_call|>", Some("<|/tool_call|>"), &[(GRANITE, EnvelopeList), (GRANITE, Envelope)]),
    row(Token, "<function_call>", None, &[(GRANITE, Envelope), (GRANITE, EnvelopeList)]),
    row(Word, "functools", None, &[(named("phi4-mini"), EnvelopeList)]),
    row(Token, "<|START_ACTION|>", Some("<|END_ACTION|>"), &[(COMMAND_R, EnvelopeList), (COMMAND_R, Envelope)]),
    row(Token, "<|action_start|>", None, &[(named("internlm"), Nested), (named("internlm"), Envelope)]),
    row(Token, "<|plugin|>", Some("<|action_end|>"), &[(named("internlm"), Envelope)]),
    row(Word, "Action:", None, &[(COMMAND_R, EnvelopeList), (REACT, Envelope), (REACT, ActionInput)]),
    row(Token, "<seed:tool_call>", Some("</seed:tool_call>"), &[(named("seed-oss"), Xml)]),
    row(Token, "<minimax:tool_call>", Some("</minimax:tool_call>"), &[(named("invoke-xml"), Xml)]),
    row(Token, "<function_calls>", Some("</function_calls>"), &[
        (named("invoke-xml"), Xml), (PYTHONIC, PythonCalls), (GRANITE, EnvelopeList),
    ]),
    row(Prefix, "<function", None, &[(QWEN_XML, Xml)]),
    row(Prefix, "<invoke", None, &[(named("invoke-xml"), Xml)]),
    row(Prefix, "<｜", None, &[(named("deepseek-dsml"), Xml)]),
    row(Prefix, "<‖", None, &[(named("deepseek-dsml"), Xml)]),
    row(Prefix, "<|DSML", None, &[(named("deepseek-dsml"), Xml)]),
    row(Prefix, "<||DSML", None, &[(named("deepseek-dsml"), Xml)]),
    row(AfterName, "<arg_key>", None, &[(named("glm"), ArgTags)]),
    row(Word, "```tool_code", None, &[(named("gemma-tool-code"), PythonProgram)]),
    row(Token, "<start_function_call>", Some("<end_function_call>"), &[(named("function-gemma"), Delimited)]),
    row(Token, "<|tool_call>", Some("<tool_call|>"), &[(named("gemma4"), Delimited)]),
    row(Prefix, "call:", None, &[(named("gemma4"), Delimited)]),
    row(AfterName, "```", None, &[(NAME_LINE, NameLine)]),
    row(Prefix, "```", None, &[(JSON_FENCED, Fenced), (PYTHON_FENCED, PythonFence)]),
    row(Prefix, "~~~", None, &[(JSON_FENCED, Fenced), (PYTHON_FENCED, PythonFence)]),
    row(AfterName, "{", None, &[(NAME_LINE, NameLine)]),
    row(Prefix, "{", None, &[(JSON_BARE, Envelope)]),
    row(Prefix, "[", None, &[(PYTHONIC_BARE, PythonCalls), (JSON_BARE, EnvelopeList)]),
    row(AfterName, "(", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "'", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "\"", None, &[(PYTHON_BARE, BarePython)]),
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
