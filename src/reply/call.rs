//! Checks one call of a reply against its tool.

use serde::{Deserialize, Serialize};

use super::fault::Fault;
use super::message::NativeCall;
use super::own_schema::{Fitting, OwnSchema, OwnSchemas};
use super::policy::Policy;
use crate::json::{Risk, parse_object};
use crate::repair::{Edit, Options, Output, Revived, Strategy};
use crate::rescue::{Attempt, Call, Refusal, Rejection, Toolbox, verify_native};
use crate::schema::{FieldError, shorten};

/// The longest tool name that OpenAI accepts, which is the strictest limit among providers.
const MAX_NAME: usize = 64;
/// How many characters of a faulty call's arguments are quoted back to the model.
const QUOTED_ARGUMENTS: usize = 200;

/// One call of a reply, once it has been checked against its tool.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct ReadCall {
    /// The tool's name. An unknown name is respelt so that servers will accept it in a history.
    pub tool: String,
    /// The call's id. Every call that Guardrails lets through has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The arguments. They are always a JSON object, since servers refuse a history with anything else: `{}` if none
    /// could be read.
    pub args: String,
    /// The arguments as the host's validator returned them, reduced to those that prerequisites compare.
    #[serde(skip_serializing)]
    #[doc(hidden)]
    pub given: Option<String>,
    /// The start of the arguments as the model wrote them.
    #[doc(hidden)]
    pub received: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub fault: Option<Fault>,
    #[serde(skip_deserializing)]
    #[doc(hidden)]
    pub revived: Vec<Revived>,
    /// The arguments do not fit the tool's guide schema, and the host's validator decides. See `rescue::Call`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub is_misfit: bool,
    /// The repairs that were made. Their offsets are into the text that the call was rescued from, or into a native
    /// call's arguments.
    #[serde(skip_deserializing)]
    pub edits: Vec<Edit>,
    /// The format that the call was written in, such as `hermes` or `native`.
    #[serde(skip_deserializing)]
    pub dialect: &'static str,
    /// The call was written in the text, and not sent as a native call.
    #[doc(hidden)]
    pub is_rescued: bool,
    /// The arguments as far as they could be fitted to the schema. Set only if the call has a fault, or if some edits
    /// were undone because the host's schema did not need them.
    #[serde(skip)]
    #[doc(hidden)]
    pub fitted: Option<String>,
    /// What the host should ask its own schema, if it has the last word and fitting changed or refused the arguments.
    #[serde(skip)]
    #[doc(hidden)]
    pub fitting: Option<Fitting>,
    /// The host decides what to do about this call's fault, which blocks no other call. See
    /// `Policy::host_has_last_word`.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_left_to_host: bool,
}

impl ReadCall {
    /// Checks a native call. Servers close or empty the arguments of a call that was cut off, so only `is_cut` can show
    /// that the model had not finished.
    pub(super) fn native(
        native: &NativeCall,
        is_cut: bool,
        tools: &Toolbox,
        own_schemas: &OwnSchemas,
        policy: &Policy,
    ) -> Self {
        // No request describes the tools of an Anthropic toolset, so there is nothing to check such a call against.
        let args = if native.arguments.is_empty() { "{}" } else { &native.arguments };
        if native.is_of_toolset {
            let is_whole = !is_cut && parse_object(args).is_some();
            let (args, fault) = if is_whole { (args, None) } else { ("{}", Some(Fault::unreadable(None, is_cut))) };
            let (tool, id, args) = (native.name.clone(), native.id.clone(), args.to_owned());
            return Self { tool, id, args, fault, dialect: "native", ..Self::default() };
        }
        let refused = |reason, problem: &str| {
            let message = format!("The call to {} {problem}.", native.name);
            Err(Rejection { reason, message, ..Rejection::of(Some(native.name.clone()), native.id.clone(), 0..0) })
        };
        let attempt = match native.has_no_json_form {
            _ if is_cut => refused(Refusal::Truncated, "may be incomplete, because the reply was cut off"),
            true => refused(Refusal::Malformed, "has arguments that are circular or nested too deeply"),
            false => verify(native, tools, policy),
        };
        // A lossy call is never left to the host. For example, its schema would strip a forbidden key and accept the
        // rest.
        let is_lossy = is_cut
            || attempt
                .as_ref()
                .is_err_and(|it| it.is_lossy || it.field_errors.iter().any(FieldError::is_forbidden_key));
        let mut call = Self::of(attempt, &native.arguments, tools, policy);
        if !policy.host_has_last_word {
            return call;
        }
        // The host's schema may also accept arguments that llmend refuses.
        let is_misfit = call.fault.is_some() && call.fitted.is_some() && parse_object(&native.arguments).is_some();
        if is_misfit {
            call.fitting = Fitting::new(Some(&call.tool), &native.arguments, None);
        }
        match call.fitting.as_ref().and_then(|fitting| own_schemas.answer(fitting)) {
            Some(OwnSchema::Unknown) => call.refuse_guessed_conversion(),
            _ => call.defer_to(own_schemas),
        }
        let hides_loss = || parse_object(&native.arguments).is_some_and(|tree| tree.may_hide_loss());
        call.is_left_to_host = call.fault.is_some() && !is_lossy && !hides_loss();
        call
    }

    /// Undoes as much of the repair as the host's own schema does not need.
    pub(super) fn defer_to(&mut self, own_schemas: &OwnSchemas) {
        let Some(args) = self.fitting.as_ref().and_then(|it| own_schemas.restore(it, &mut self.edits)) else { return };
        let fitted = std::mem::replace(&mut self.args, args);
        self.fitted.get_or_insert(fitted);
        self.fault = None;
    }

    /// Refuses a type conversion that was a guess, since the host's schema may convert differently. For example, it may
    /// split `"a b"` into two items, where llmend would make a list of one.
    fn refuse_guessed_conversion(&mut self) {
        // Only if every edit is a conversion. Without a key's renaming, say, the host would silently lose a value.
        if self.edits.iter().all(|edit| edit.strategy == Strategy::CoerceTypes) {
            self.refuse_edits_beyond(Risk::Safe);
        }
    }

    fn refuse_edits_beyond(&mut self, max_risk: Risk) {
        if let Some(Edit { path, message, .. }) = self.edits.iter().find(|edit| edit.risk > max_risk) {
            let objection =
                FieldError { path: path.clone().unwrap_or_default(), message: format!("needs a guess: {message}") };
            self.fitted = Some(self.args.clone());
            self.refuse(vec![objection]);
        }
    }

    /// Builds the call from the result of checking it. `written` is its arguments as the model wrote them.
    pub(super) fn of(attempt: Attempt, written: &str, tools: &Toolbox, policy: &Policy) -> Self {
        let received = shorten(written, QUOTED_ARGUMENTS);
        let rejection = match attempt {
            Ok(Call { tool, id, args, unfitted, revived, is_misfit, edits, dialect, .. }) => {
                let mut call = Self { tool, id, args, received, revived, is_misfit, edits, dialect, ..Self::default() };
                policy.max_risk.into_iter().for_each(|max_risk| call.refuse_edits_beyond(max_risk));
                let unfitted = unfitted.filter(|_| policy.host_has_last_word && call.fault.is_none());
                call.fitting =
                    unfitted.and_then(|unfitted| Fitting::new(Some(&call.tool), &unfitted, Some(&call.args)));
                return call;
            }
            Err(rejection) => rejection,
        };
        let object =
            [Some(written), rejection.args.as_deref()].into_iter().flatten().find(|it| parse_object(it).is_some());
        let name = rejection.tool.as_deref().unwrap_or_default();
        let other = object.is_none().then(|| rejection.args.as_deref().unwrap_or(written));
        let (tool, fault) = match tools.exact(name) {
            Some(_) => (name.to_owned(), Fault::bad_arguments(&rejection, &received, other)),
            None => (acceptable_name(name), Fault::unknown_tool(name, &tools.names())),
        };
        let args = object.unwrap_or("{}").to_owned();
        Self { tool, id: rejection.id, args, fitted: rejection.args, received, fault: Some(fault), ..Self::default() }
    }

    pub(super) fn refuse(&mut self, field_errors: Vec<FieldError>) {
        let rejection = Rejection::of(Some(self.tool.clone()), None, 0..0).with_field_errors(field_errors);
        self.fault.get_or_insert_with(|| Fault::bad_arguments(&rejection, &self.received, None));
    }
}

fn verify(call: &NativeCall, tools: &Toolbox, policy: &Policy) -> Attempt {
    let verify_for = |output| {
        let mut options = Options { output, time_zone: policy.time_zone, ..Options::default() };
        options.strategies.retain(|_| policy.repair_enabled);
        verify_native(&call.name, call.id.clone(), &call.arguments, tools, &options)
    };
    verify_for(policy.output).or_else(|rejection| {
        // An integer too long for a double loses nothing if the host already holds it and never has to parse it. So
        // check again as text, unless the schema has values to build, such as dates, whose time zones would go
        // unchecked.
        let revives = tools.exact(&call.name).is_some_and(|tool| tool.parameters.revives());
        let as_held = (call.is_held_by_host && !revives).then(|| verify_for(Output::Text).ok()).flatten();
        as_held.filter(|call| call.edits.is_empty()).ok_or(rejection)
    })
}

fn acceptable_name(name: &str) -> String {
    let name = if name.is_empty() { "unnamed" } else { name };
    name.chars().take(MAX_NAME).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
