//! The WebAssembly component, whose world is in `wit/`. Data leaves it as text, so no integer is too long.

mod guard;
mod records;
mod world;

use llmend::internals::cache;
use llmend::internals::repair::{self, Output};
use llmend::{RescueOptions, SchemaError};

use records::{all, count, toolbox};
use world::{Component, wit};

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
        let options = RescueOptions { finish_reason: finish_reason.into(), reasoning, ..RescueOptions::default() };
        let found = llmend::rescue(&text, &toolbox(tools)?, &options);
        Ok(wit::RescueResult {
            calls: all(found.calls().into_iter().cloned()),
            rejected: all(found.rejected().into_iter().cloned()),
            content: found.content,
            reasoning: found.reasoning,
        })
    }
}
