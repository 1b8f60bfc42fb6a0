//! Whether a response holds calls that could run. It needs no state.

use serde::Deserialize;

use super::nudge::EMPTY_REPLY;
use super::{Nudge, Turn, TurnCall};
use crate::json::parse_object;
use crate::repair::{Options, Output, TimeZone};
use crate::rescue::{
    Attempt, Call, Finish, Refusal, Rejection, RescueOptions, Toolbox, Verdicts, rescue, verify_native,
};
use crate::schema::shorten;

/// How many characters the history keeps of a text that was too large to read.
const KEPT_OF_TOO_LARGE: usize = 1000;
/// OpenAI's limits on a name and an id, which are the strictest.
const MAX_NAME: usize = 64;
const MAX_ID: usize = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    OpenAi,
    Anthropic,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    pub protocol: Protocol,
    pub text: String,
    pub reasoning: Option<String>,
    pub calls: Vec<NativeCall>,
    pub finish_reason: Finish,
}

/// A call that came through a protocol's own field.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NativeCall {
    pub tool: String,
    pub id: Option<String>,
    /// `None` if the host had a value that cannot be written as JSON.
    pub arguments: Option<String>,
    /// The host has the arguments as a value, which it can hand on as it is if nothing needs repair.
    pub is_held_by_host: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ValidateOptions {
    pub rescue_enabled: bool,
    /// Without it, arguments that do not fit as they stand are a fault. The syntax of a rescued call is still mended.
    pub repair_enabled: bool,
    pub output: Output,
    pub time_zone: Option<TimeZone>,
    /// One for each of the turn's calls. The host learns them by validating once without.
    pub verdicts: Verdicts,
}

impl Default for ValidateOptions {
    fn default() -> Self {
        Self {
            rescue_enabled: true,
            repair_enabled: true,
            output: Output::default(),
            time_zone: None,
            verdicts: Verdicts::default(),
        }
    }
}

/// Text beside native calls is only text.
pub fn validate(response: &Response, tools: &Toolbox, options: ValidateOptions) -> Turn {
    let mut turn = match (response.calls.is_empty(), options.rescue_enabled && !response.finish_reason.is_refusal()) {
        (false, _) => native_turn(response, tools, options),
        (true, true) => rescued_turn(response, tools, options),
        (true, false) => Turn::default(),
    };
    if !turn.calls.is_empty() {
        turn.nudge = turn.calls.iter().filter_map(|call| call.fault.as_ref()).min_by_key(|fault| fault.kind).cloned();
        return turn;
    }
    turn.is_bare_text = turn.nudge.is_none();
    turn.nudge.get_or_insert_with(Nudge::bare_text);
    if response.text.trim().is_empty() {
        turn.text = Some(EMPTY_REPLY.to_owned());
    }
    turn
}

fn native_turn(response: &Response, tools: &Toolbox, options: ValidateOptions) -> Turn {
    // Servers close or empty the arguments of a cut call, so nothing in it shows whether the model had finished.
    let cut = response.finish_reason.is_interrupted().then(|| response.calls.len() - 1);
    let attempts = response.calls.iter().enumerate().map(|(index, call)| match &call.arguments {
        _ if Some(index) == cut => {
            Err(refused(call, Refusal::Truncated, "may be incomplete, because the reply was cut off"))
        }
        None => Err(refused(call, Refusal::Malformed, "has arguments that are circular or nested too deeply")),
        Some(arguments) => verify(call, arguments, tools, &options),
    });
    let attempts = attempts.collect();
    let calls = options.verdicts.apply(attempts).into_iter().zip(&response.calls);
    let calls = calls.map(|(attempt, call)| turn_call(attempt, call.arguments.as_deref(), tools));
    Turn { calls: calls.collect(), ..Turn::default() }
}

fn verify(call: &NativeCall, arguments: &str, tools: &Toolbox, settings: &ValidateOptions) -> Attempt {
    let verify_for = |output| {
        let mut options = Options { output, time_zone: settings.time_zone, ..Options::default() };
        options.strategies.retain(|_| settings.repair_enabled);
        verify_native(&call.tool, call.id.clone(), arguments, tools, &options)
    };
    verify_for(settings.output).or_else(|rejection| {
        // An integer too long for a double loses nothing if the host never has to parse it. Dates do have to be
        // made, and as text their zones would go unchecked.
        let revives = tools.exact(&call.tool).is_some_and(|tool| tool.parameters.revives());
        let as_held = (call.is_held_by_host && !revives).then(|| verify_for(Output::Text).ok()).flatten();
        as_held.filter(|call| call.edits.is_empty()).ok_or(rejection)
    })
}

fn refused(call: &NativeCall, reason: Refusal, problem: &str) -> Rejection {
    Rejection {
        tool: Some(call.tool.clone()),
        reason,
        message: format!("The call to {} {problem}.", call.tool),
        field_errors: Vec::new(),
        span: 0..0,
        id: call.id.clone(),
        args: None,
    }
}

fn rescued_turn(
    response: &Response,
    tools: &Toolbox,
    ValidateOptions { output, time_zone, verdicts, repair_enabled, .. }: ValidateOptions,
) -> Turn {
    let options = RescueOptions {
        finish_reason: response.finish_reason,
        reasoning: response.reasoning.clone(),
        output,
        time_zone,
        omit_edits: false,
        skips_fitting: !repair_enabled,
    };
    let found = rescue(&response.text, tools, &options);
    if found.attempts.is_empty() {
        return Turn::default();
    }
    // With no name, or half of one, there is no call to answer: the text stays, and gets a retry.
    let mut rejections = found.attempts.iter().filter_map(|attempt| attempt.as_ref().err());
    let is_nameless = |rejection: &&Rejection| {
        rejection.tool.as_ref().is_none_or(|name| rejection.reason == Refusal::Truncated && tools.exact(name).is_none())
    };
    if let Some(rejection) = rejections.find(is_nameless) {
        let text = (rejection.reason == Refusal::TooLarge).then(|| shorten(&response.text, KEPT_OF_TOO_LARGE));
        return Turn { text, nudge: Some(Nudge::unreadable(rejection)), ..Turn::default() };
    }
    let calls = verdicts.apply(found.attempts).into_iter().map(|attempt| {
        let call = turn_call(attempt, None, tools);
        TurnCall { id: call.id.filter(|id| response.protocol.accepts_id(id)), ..call }
    });
    Turn {
        calls: calls.collect(),
        text: Some(found.content),
        reasoning: found.reasoning,
        is_rescued: true,
        is_from_reasoning: found.is_from_reasoning_field,
        ..Turn::default()
    }
}

/// `written` is a native call's arguments.
fn turn_call(attempt: Attempt, written: Option<&str>, tools: &Toolbox) -> TurnCall {
    let rejection = match attempt {
        Ok(Call { tool, id, args, revived, edits, dialect, .. }) => {
            return TurnCall { tool, id, args, fault: None, revived, edits, dialect };
        }
        Err(rejection) => rejection,
    };
    let mut readings = [written, rejection.args.as_deref()].into_iter().flatten();
    let object = readings.clone().find(|json| parse_object(json).is_some());
    let name = rejection.tool.as_deref().unwrap_or_default();
    let (tool, fault) = match tools.exact(name) {
        Some(_) => (name.to_owned(), Nudge::bad_arguments(name, &rejection, object.or(readings.next()))),
        None => (acceptable_name(name), Nudge::unknown_tool(name, &tools.names())),
    };
    let args = object.unwrap_or("{}").to_owned();
    TurnCall { tool, id: rejection.id, args, fault: Some(fault), ..TurnCall::default() }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn acceptable_name(name: &str) -> String {
    let name = if name.is_empty() { "unnamed" } else { name };
    name.chars().take(MAX_NAME).map(|character| if is_name_character(character) { character } else { '_' }).collect()
}

impl Protocol {
    /// For an id that the model wrote. Kimi's templates need theirs back, such as `functions.search:0`.
    /// Anthropic refuses an id that any earlier turn has used, and models copy them.
    fn accepts_id(self, id: &str) -> bool {
        self == Self::OpenAi && id.len() <= MAX_ID
    }
}
