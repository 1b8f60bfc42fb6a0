//! A tool's name, its JSON Schema and any text, with zero bytes between: a call is fit to run, however the text came.

#![no_main]

use llmend::internals::json::{Risk, parse_object};
use llmend::internals::repair::is_valid;
use llmend::internals::rescue::{RescueOptions, Tool, Toolbox, rescue};
use llmend::internals::schema::Schema;
use llmend_fuzz::{invariants, step_for};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [name, json, text] = Vec::from_iter(input.splitn(3, '\0'))[..] else { return };
    if name.is_empty() || name == "ping" {
        return;
    }
    let schema = std::sync::Arc::new(Schema::new(json).unwrap_or_else(|_| Schema::any()));
    let tools = Toolbox::of(vec![Tool::new(name.to_owned(), Some(schema.clone())), Tool::new("ping".to_owned(), None)]);
    for call in rescue(text, &tools, &RescueOptions::default()).calls() {
        assert!(parse_object(&call.args).is_some(), "{input:?}");
        assert!(call.tool == "ping" || is_valid(&call.args, &schema), "{input:?}");
        assert!(call.edits.iter().all(|edit| edit.risk < Risk::Lossy), "{input:?}");
    }
    invariants::rescue_resumes(text, &tools, step_for(input.as_bytes()));
});
