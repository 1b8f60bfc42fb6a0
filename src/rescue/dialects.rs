//! The markers that can start a call, and the dialects, which are the formats that model families use for calls. A tag
//! whose words say what it is, such as `<tool_call>`, needs no row here, because `roles.rs` recognises it.

use Kind::*;
use Reader::*;

/// A format for calls. Other code checks these flags, and never tests for a particular name.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub name: &'static str,
    /// The format has tokens or tags that only calls use, so a call in it counts even at the end of the reasoning.
    pub has_markup: bool,
    /// The format is JSON and nothing else, so what looks like a call could just be data.
    pub is_plain_json: bool,
    /// The format also appears in ordinary sentences and programs, so the prose around it has to show that it is a
    /// call.
    pub looks_like_code: bool,
    /// The model should have stopped after the call, so whatever follows is made up, such as the tool's result.
    pub ends_reply: bool,
    /// Each value is on its own lines, and the line breaks around it are not part of it.
    pub frames_values: bool,
}

const fn named(name: &'static str) -> Dialect {
    Dialect {
        name,
        has_markup: true,
        is_plain_json: false,
        looks_like_code: false,
        ends_reply: false,
        frames_values: false,
    }
}

const JSON_BARE: Dialect = Dialect { has_markup: false, is_plain_json: true, ..named("json-bare") };
const JSON_FENCED: Dialect = Dialect { name: "json-fenced", ..JSON_BARE };
const PYTHONIC: Dialect = named("pythonic");
const PYTHONIC_BARE: Dialect = Dialect { has_markup: false, ..PYTHONIC };
const PYTHON_FENCED: Dialect = Dialect { name: "python-fenced", ..PYTHON_BARE };
const PYTHON_BARE: Dialect = Dialect { name: "python-bare", looks_like_code: true, ..PYTHONIC_BARE };
const NAME_LINE: Dialect = Dialect { name: "name-line", ..PYTHONIC_BARE };
const QWEN_XML: Dialect = Dialect { frames_values: true, ..named("qwen-xml") };
const REACT: Dialect = Dialect { has_markup: false, ends_reply: true, ..named("react") };
const COMMAND_R: Dialect = named("command-r");
const GRANITE: Dialect = named("granite");
const HARMONY: Dialect = named("harmony");
pub const HERMES: Dialect = named("hermes");
/// The dialect of a call that was cut off or lost its markers before its format could be recognised.
pub const UNKNOWN: Dialect = named("unknown");
/// The name given to a call that came through a protocol's own field.
pub const NATIVE: &str = "native";

#[derive(Clone, Copy)]
pub enum Reader {
    /// `{"name": .., "arguments": ..}`, one or several.
    Envelope,
    /// `[{"name": .., "arguments": ..}]`
    EnvelopeList,
    /// `>>>name`, and the arguments as JSON.
    Recipient,
    /// ReAct's name and `Action Input:`.
    ActionInput,
    Harmony,
    /// Any tag, which is then read according to its role.
    Tagged,
    /// Any of the forms that may be inside a call's wrapper.
    Wrapped,
    /// A notation with no tags that the model made up. Such a call is always rejected.
    Improvised,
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
    /// A fence for data, and then another marker.
    Fenced,
}

/// The readers to try in order, each with the dialect that the call has if that reader succeeds.
type Readings = &'static [(Dialect, Reader)];

pub struct Opener {
    pub marker: &'static str,
    pub readings: Readings,
    /// The marker's closer. If it follows, the text between is a faulty call even when no reader can read it.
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
    /// The marker follows a tool's name, as `(` does. The reader starts at the name.
    AfterName,
}

const fn row(kind: Kind, marker: &'static str, closer: Option<&'static str>, readings: Readings) -> Opener {
    Opener { marker, readings, closer, kind }
}

#[rustfmt::skip]
pub const OPENERS: &[Opener] = &[
    row(Token, "<|python_tag|>", None, &[
        (named("llama-json"), Envelope), (named("llama-json"), EnvelopeList), (PYTHONIC, PythonCalls),
    ]),
    row(Token, "<|python_start|>", Some("<|python_end|>"), &[(PYTHONIC, PythonCalls), (named("llama-json"), Envelope)]),
    row(Token, "<ctrl3>", Some("<ctrl4>"), &[(UNKNOWN, Wrapped)]),
    row(Token, "function call<|role_sep|>", None, &[(named("gigachat"), Envelope)]),
    row(Prefix, "<|start|>", None, &[(HARMONY, Harmony)]),
    row(Prefix, "<|channel|>", None, &[(HARMONY, Harmony)]),
    row(Prefix, "assistantcommentary", None, &[(HARMONY, Harmony)]),
    row(Prefix, "commentary to=", None, &[(HARMONY, Harmony)]),
    row(Prefix, "to=", None, &[(HARMONY, Harmony)]),
    row(Prefix, "<", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "[", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "◁", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "⟪", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "⟦", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "⟨", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, "]<]", None, &[(UNKNOWN, Tagged)]),
    row(Prefix, ">>>", None, &[(named("functionary-v32"), Recipient)]),
    row(Word, "functools", None, &[(named("phi4-mini"), EnvelopeList)]),
    row(Word, "Action:", None, &[(COMMAND_R, EnvelopeList), (REACT, Envelope), (REACT, ActionInput)]),
    row(Word, "```tool_code", None, &[(named("gemma-tool-code"), PythonProgram)]),
    row(Prefix, "call:", None, &[(named("gemma4"), Delimited)]),
    row(AfterName, "```", None, &[(NAME_LINE, NameLine)]),
    row(Prefix, "```", None, &[(JSON_FENCED, Fenced), (PYTHON_FENCED, PythonFence)]),
    row(Prefix, "~~~", None, &[(JSON_FENCED, Fenced), (PYTHON_FENCED, PythonFence)]),
    row(AfterName, "{", None, &[(NAME_LINE, NameLine)]),
    row(Prefix, "{", None, &[(JSON_BARE, Envelope)]),
    row(Prefix, "[", None, &[(PYTHONIC_BARE, PythonCalls), (JSON_BARE, EnvelopeList)]),
    row(AfterName, "(", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "`", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "'", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "\"", None, &[(PYTHON_BARE, BarePython)]),
    row(Prefix, "[", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "{{", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "⟦", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "⟪", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "【", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "@", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, ":::", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "Function:", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "Tool:", None, &[(UNKNOWN, Improvised)]),
    row(Prefix, "TOOL:", None, &[(UNKNOWN, Improvised)]),
];

/// How the inside of a call is written, whatever tags are around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// JSON that names its tool.
    Envelope,
    /// A list of such envelopes.
    List,
    /// A name in the markup, and the arguments as JSON.
    Json,
    /// A tag for each parameter.
    Tags,
    /// A tag for each key, and one for its value.
    Pairs,
    Python,
    Delimited,
    Arrows,
}

impl Form {
    /// The dialect to report for a call in this form whose markup starts with `head`. Each table pairs a dialect with
    /// some text that identifies it. If none matches, the result is the best-known dialect of this form.
    #[rustfmt::skip]
    pub fn dialect(self, head: &str) -> Dialect {
        const JSON_WRAPPERS: &[(&str, Dialect)] = &[
            ("[TOOL_CALLS]", named("mistral-array")), ("<|tool_call|>", GRANITE), ("<function_call", GRANITE),
            ("<|tool_call_start|>", named("lfm2")), ("<|START_ACTION|>", COMMAND_R), ("<|action_start|>", named("internlm")),
            ("<|plugin|>", named("internlm")), ("<|tools_prefix|>", named("apertus")), ("<ctrl3>", named("ergo")),
        ];
        const JSON: &[(&str, Dialect)] = &[
            ("<function=", named("llama-function-tag")), ("[", named("mistral-args")), ("function<｜tool▁sep", named("deepseek-v3")),
            ("function<|tool▁sep", named("deepseek-v3")), ("▁", named("deepseek-v31")), ("<|tool_call:", named("solar-open")),
            ("<|plamo:", named("plamo3")), ("<|tool_call_", named("kimi-k2")), ("<|tool_calls_", named("kimi-k2")),
            ("DSML", named("deepseek-dsml")), ("invoke", named("invoke-xml")),
        ];
        const TAGS: &[(&str, Dialect)] = &[
            ("<seed:", named("seed-oss")), ("DSML", named("deepseek-dsml")), ("<atem:", named("muse-atem")),
            ("<steptml:", named("step3")), ("<xai:", named("xai-function-call")), ("<|open|>", named("kimi-k3")),
            ("]<]", named("minimax-m3")), ("<rfl:", Dialect { frames_values: true, ..named("beam") }),
            ("function=", QWEN_XML), ("parameter=", QWEN_XML), ("<param ", named("minicpm5")), ("<function ", QWEN_XML),
            ("=", named("invoke-xml")),
        ];
        const PAIRS: &[(&str, Dialect)] = &[
            ("<ifm|", named("k2-horizon")), ("<tool_call:", named("hunyuan")), ("<param_key>", named("xing4")),
        ];
        let (spellings, usual): (&[(&str, Dialect)], _) = match self {
            Self::Envelope if head.starts_with("<tool_call>") => return HERMES,
            Self::List if head.starts_with("<tool_call>") => return GRANITE,
            Self::Envelope | Self::List => (JSON_WRAPPERS, HERMES),
            Self::Json => (JSON, HERMES),
            Self::Tags => (TAGS, named("tag-named-xml")),
            Self::Pairs => (PAIRS, named("glm")),
            Self::Python => (const { &[("<|tool_call_start|>", named("lfm2"))] }, PYTHONIC),
            Self::Delimited => (const { &[("<start_function_call>", named("function-gemma"))] }, named("gemma4")),
            Self::Arrows => (&[], named("arrow-tool-call")),
        };
        spellings.iter().find(|(mark, _)| head.contains(mark)).map_or(usual, |&(_, dialect)| dialect)
    }
}

/// Tokens that follow a call although they close nothing.
pub const AFTER_CALL: &[&str] = &["<start_function_response>", "<|tool_response>"];

/// The end-of-turn tokens that could also be ordinary HTML or XML in an answer.
pub const AMBIGUOUS_ENDS: &[&str] = &["</s>", "</assistant>", "<sep>"];

/// Tokens that start a text or a turn, although their brackets are those of an ordinary tag.
pub const PLAIN_START_TOKENS: &[&str] = &["<s>", "<bos>", "<start_of_turn>"];

/// Tokens that end a turn. They are removed from the content, unless a sentence is talking about one.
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
    "<|end▁of▁sentence|>",
    "<end_of_sentence>",
    "<|end_message|>",
    "<|end_of_msg|>",
    "<|message_sep|>",
    "<|role_end|>",
    "<|calls|>",
    "<|eos|>",
    "<SPECIAL_12>",
    "[e~[",
    "</s>",
    "</assistant>",
    "<sep>",
];
