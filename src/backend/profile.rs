//! Profiles: what each server can do, what it needs, and how it words its errors. To teach llmend a new server, or a
//! new wording of an error, add a row here.

use serde::Deserialize;

use super::Need;
use super::meaning::{Meaning, Wording};
use crate::chat::Wire;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    LlamaServer,
    Llamafile,
    Ollama,
    Vllm,
    Anthropic,
    #[default]
    OpenAi,
}

/// A request that asks a server about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Probe {
    Props,
    /// In router mode, llama-server describes a model only if the request names it.
    RoutedProps,
    Models,
    AnthropicModel,
    OllamaShow,
    OllamaRunning,
    /// Ollama reports the window only of a model that is loaded.
    OllamaLoad,
}

/// Which JSON Schemas a server can enforce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grammars {
    Any,
    /// The root has to be an object. OpenAI enforces only a `strict` one, in which every key is listed and required.
    OfObjects,
    /// Every object has to list all of its keys.
    Closed,
}

pub struct Profile {
    pub name: &'static str,
    /// The generic backend uses this profile if its URL has one of these origins.
    origins: &'static [&'static str],
    pub wire: Wire,
    pub obeys_tool_choice: bool,
    pub(super) grammars: Grammars,
    /// The server refuses a request that names no model.
    pub needs_model: bool,
    /// The probes to try in turn, until the context window is known.
    pub(super) window_probes: &'static [Probe],
    /// The server's command-line flag for a larger context window.
    pub(super) window_flag: Option<&'static str>,
    /// How to start the server so that the model can be given tools.
    pub(super) tool_flags: Option<&'static str>,
    /// The needs that apply from the first request on. Others are learnt from errors.
    pub(super) needs: &'static [Need],
    /// Error wordings that are recognised from any backend, since gateways pass errors on, and servers run each other's
    /// templates.
    pub(super) wordings: &'static [Wording],
    /// Error wordings that are recognised only from this backend, because from another they could mean anything.
    pub(super) vague_wordings: &'static [Wording],
}

const GENERIC: Profile = Profile {
    name: "The server",
    origins: &[],
    wire: Wire::OpenAi,
    obeys_tool_choice: true,
    grammars: Grammars::OfObjects,
    needs_model: false,
    window_probes: &[],
    window_flag: None,
    tool_flags: None,
    needs: &[],
    wordings: &[],
    vague_wordings: &[],
};

const LLAMA_SERVER: Profile = Profile {
    name: "llama-server",
    obeys_tool_choice: false,
    grammars: Grammars::Any,
    window_probes: &[Probe::Props],
    window_flag: Some("-c"),
    tool_flags: Some("`--jinja` and a chat template that has tools"),
    needs: &[Need::MergedTurns, Need::PromptCache],
    wordings: &[
        (Meaning::CallAfterColon, "^Failed to parse input"),
        (Meaning::BadCall, "^The model produced output that does not match"),
        (Meaning::Overflow, "exceed_context_size|exceeds the available context"),
        (Meaning::NoTools, "requires --jinja"),
        (Meaning::Loading, "Loading model"),
    ],
    // Another server's error may quote the prompt, and so a call that has already run.
    vague_wordings: &[(Meaning::CallWithin, "Failed to parse input|<tool_call|<function=")],
    ..GENERIC
};

const LLAMAFILE: Profile = Profile { name: "llamafile", wordings: &[], ..LLAMA_SERVER };

const OLLAMA: Profile = Profile {
    name: "Ollama",
    wire: Wire::Ollama,
    obeys_tool_choice: false,
    grammars: Grammars::Any,
    needs_model: true,
    window_probes: &[Probe::OllamaRunning, Probe::OllamaLoad, Probe::OllamaRunning],
    wordings: &[
        (Meaning::BadCall, "^(error parsing tool call|failed to parse (JSON|XML))"),
        (Meaning::BadCall, "^(XML syntax error|expected element type)"),
        (Meaning::Needs(Need::NoThinking), "does not support thinking"),
        (Meaning::Needs(Need::NoThinkingLevels), "think value .* is not supported"),
        (Meaning::Overflow, "(exceeds|is longer than) the context length|exceeded max context length"),
        (Meaning::NoTools, "does not support tools"),
    ],
    // Ollama has a parser for each family of models, and passes on that parser's error unchanged.
    vague_wordings: &[
        (Meaning::BadCall, "^[^:]*(tool[ _]call|function (call|name)|Glimmer )"),
        (Meaning::BadCall, "^(tool '.*' not found|mismatched arg_key)"),
        (Meaning::BadCall, "^(invalid character |unexpected end of JSON input|json: cannot unmarshal |EOF$)"),
    ],
    ..GENERIC
};

const VLLM: Profile = Profile {
    name: "vLLM",
    grammars: Grammars::Any,
    window_probes: &[Probe::Models],
    window_flag: Some("--max-model-len"),
    tool_flags: Some("`--enable-auto-tool-choice` and a `--tool-call-parser`"),
    needs: &[Need::ExplicitToolChoice, Need::RepetitionPenalty],
    wordings: &[
        (Meaning::Overflow, "maximum (context|model) length|context length is only"),
        (Meaning::NoTools, "--enable-auto-tool-choice"),
    ],
    ..GENERIC
};

const ANTHROPIC: Profile = Profile {
    name: "Anthropic",
    wire: Wire::Anthropic,
    grammars: Grammars::Closed,
    needs_model: true,
    window_probes: &[Probe::AnthropicModel],
    wordings: &[
        (Meaning::Needs(Need::StaleThinkingDropped), "bound to a different conversation"),
        (Meaning::Overflow, "prompt is too long"),
    ],
    ..GENERIC
};

const OPENAI: Profile = Profile {
    name: "OpenAI",
    wordings: &[
        (Meaning::Needs(Need::MaxCompletionTokens), "max_tokens.* not supported.*max_completion_tokens"),
        (Meaning::Needs(Need::NoThinking), "(Unsupported parameter|argument supplied): '?reasoning[_.]effort"),
        (Meaning::Overflow, "context_length_exceeded|exceeds the context window"),
    ],
    ..GENERIC
};

/// Covers Mistral's API, and its chat templates on any server.
const MISTRAL: Profile = Profile {
    name: "Mistral",
    wordings: &[
        (Meaning::Needs(Need::AlternatingTurns), "roles must alternate|Unexpected role '(user|system)' after role"),
        (Meaning::Needs(Need::ShortCallIds), "Tool call ids? .*length (of )?9"),
        (Meaning::Needs(Need::NoReasoningMember), r#""assistant", ?"reasoning_content"\]"#),
        (Meaning::Needs(Need::MaxTokens), r#""body", ?"max_completion_tokens"\], ?"msg": ?"Extra inputs"#),
        (Meaning::Needs(Need::NoStreamOptions), r#""body", ?"stream_options"\], ?"msg": ?"Extra inputs"#),
        (Meaning::Overflow, "too large for model with"),
    ],
    ..GENERIC
};

const DEEPSEEK: Profile = Profile {
    name: "DeepSeek",
    // This need cannot wait to be learnt from an error: by then the client's first turn has lost its reasoning.
    origins: &["https://api.deepseek.com"],
    needs: &[Need::ReasoningBack],
    wordings: &[(
        Meaning::Needs(Need::ReasoningBack),
        "reasoning_content.* must be passed back|Missing .?reasoning_content",
    )],
    ..GENERIC
};

const KIMI: Profile = Profile {
    name: "Kimi",
    origins: &["https://api.moonshot.ai", "https://api.moonshot.cn"],
    needs: &[Need::ReasoningBack],
    wordings: &[
        (Meaning::Needs(Need::ReasoningBack), "reasoning_content is missing"),
        (Meaning::Overflow, "exceeded model token limit"),
    ],
    ..GENERIC
};

const GEMINI: Profile = Profile {
    name: "Gemini",
    wordings: &[
        (Meaning::Needs(Need::SignedCalls), "missing a .?thought_signature"),
        (Meaning::Overflow, "input token count.* exceeds the maximum"),
    ],
    ..GENERIC
};

const GROQ: Profile = Profile {
    name: "Groq",
    wordings: &[
        (Meaning::CallInGeneration, "^(tool_use_failed|output_parse_failed)$"),
        (Meaning::JsonInGeneration, "^json_validate_failed$"),
        (Meaning::Needs(Need::NoReasoningMember), "property 'reasoning(_content)?' is unsupported"),
        (Meaning::Overflow, "reduce the length of the messages"),
    ],
    ..GENERIC
};

const LM_STUDIO: Profile = Profile {
    name: "LM Studio",
    wordings: &[(Meaning::Overflow, "greater than the context length|loaded with context length of only")],
    ..GENERIC
};
const SGLANG: Profile = Profile {
    name: "SGLang",
    wordings: &[(
        Meaning::Overflow,
        "longer than the model's context length|Input length.* exceeds the maximum allowed length",
    )],
    ..GENERIC
};
const XAI: Profile = Profile { name: "xAI", wordings: &[(Meaning::Overflow, "maximum prompt length is")], ..GENERIC };

pub(super) const PROFILES: [&Profile; 14] = [
    &LLAMA_SERVER,
    &LLAMAFILE,
    &OLLAMA,
    &VLLM,
    &ANTHROPIC,
    &OPENAI,
    &MISTRAL,
    &DEEPSEEK,
    &KIMI,
    &GEMINI,
    &GROQ,
    &LM_STUDIO,
    &SGLANG,
    &XAI,
];

impl Backend {
    pub(super) fn profile_at(self, origin: &str) -> &'static Profile {
        match self {
            Self::LlamaServer => &LLAMA_SERVER,
            Self::Llamafile => &LLAMAFILE,
            Self::Ollama => &OLLAMA,
            Self::Vllm => &VLLM,
            Self::Anthropic => &ANTHROPIC,
            Self::OpenAi => PROFILES.into_iter().find(|it| it.origins.contains(&origin)).unwrap_or(&GENERIC),
        }
    }
}
