//! The WebAssembly component, whose world is in `wit/`. Data leaves it as text, so no integer is too long.

mod guard;
mod records;

use llmend::internals::cache;
use llmend::internals::json::quoted;
use llmend::internals::repair::{self, Output};
use llmend::internals::rescue::{self, Refusal, Toolbox};
use llmend::internals::schema::SchemaError;

use records::{all, count};
use world::llmend::llmend::types as wit;

#[allow(clippy::too_many_arguments, reason = "the canonical ABI passes each field as one")]
mod world {
    wit_bindgen::generate!({ world: "llmend", path: "../../wit" });

    use super::Component;
    export!(Component);
}

struct Component;

impl world::Guest for Component {
    fn repair(
        input: String,
        schema: Option<String>,
        options: Option<wit::RepairOptions>,
    ) -> Result<wit::RepairResult, String> {
        let schema = cache::schema(schema, false).map_err(|SchemaError(why)| why)?;
        let options = repair::Options { output: Output::Text, ..options.map(Into::into).unwrap_or_default() };
        let mut outcome = repair::repair(&input, &schema, &options);
        let mut data = outcome.value().map(str::to_owned);
        let refusal = outcome.failure.take().map(|failure| records::refusal(failure, data.take()));
        Ok(wit::RepairResult {
            success: refusal.is_none(),
            data,
            refusal,
            truncated: outcome.is_truncated(),
            risk: outcome.summary.risk.into(),
            edits: all(outcome.edits()),
            edit_count: count(outcome.summary.edit_count),
        })
    }

    fn analyze(input: String) -> wit::Analysis {
        let repair::Analysis { is_valid_json, has_fences, issues } = repair::analyze(&input);
        wit::Analysis { is_valid_json, has_fences, issues: all(issues) }
    }

    fn rescue(
        text: String,
        tools: Vec<wit::Tool>,
        options: Option<wit::RescueOptions>,
    ) -> Result<wit::RescueResult, String> {
        let (finish_reason, reasoning) = options.map(|it| (it.finish_reason, it.reasoning)).unwrap_or_default();
        let options = rescue::RescueOptions {
            finish_reason: finish_reason.into(),
            reasoning,
            output: Output::Text,
            ..rescue::RescueOptions::default()
        };
        let found = rescue::rescue(&text, &toolbox(tools)?, &options);
        let rejected = Vec::from_iter(found.attempts.iter().filter_map(|attempt| attempt.as_ref().err()).cloned());
        // Text past the limit was not read, and is not lost.
        let is_unread = rejected.iter().any(|rejection| rejection.reason == Refusal::TooLarge);
        Ok(wit::RescueResult {
            calls: all(found.calls().into_iter().cloned()),
            rejected: all(rejected),
            content: if is_unread { text } else { found.content },
            reasoning: found.reasoning,
        })
    }
}

fn toolbox(tools: Vec<wit::Tool>) -> Result<Toolbox, String> {
    let mut toolbox = Toolbox(Vec::new());
    for wit::Tool { name, parameters } in tools {
        if name.is_empty() || toolbox.exact(&name).is_some() {
            return Err(format!("each of `tools` needs a name of its own, and {} is none", quoted(&name)));
        }
        toolbox.0.push(cache::tool(name, parameters, false).map_err(|SchemaError(why)| why)?);
    }
    Ok(toolbox)
}
