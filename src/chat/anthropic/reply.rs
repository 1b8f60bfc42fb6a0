use crate::chat::Delta;
use crate::chat::draft::Draft;
use crate::chat::openai::REASONING;
use crate::json::{Lookup, ToJson, Value, object};

/// Reads a reply that was not streamed. Returns whether `message` is in this protocol.
pub fn read_whole(message: Value, draft: &mut Draft) -> bool {
    draft.keep(message, |_| true);
    for block in message.at("content").items() {
        if draft.keeps_source() && is_passed_on(Some(block)) {
            let start = object! { "type": "content_block_start", "content_block": block };
            let stop = object! { "type": "content_block_stop" };
            draft.deltas.extend([start, stop].map(|event| Delta::Other(event.to_json())));
        }
        if let Some(place) = read_block(block, None, draft) {
            draft.add_arguments(place, block.at("input"));
        }
    }
    read_ending(message.at("stop_reason"), message.at("usage"), draft);
    message.at("type").is("message") || message.at("content").items().next().is_some()
}

/// Whether a block is passed on unchanged, as thinking and the blocks of server tools are.
fn is_passed_on(block: Option<Value>) -> bool {
    !block.at("type").is("text") && !block.at("type").is("tool_use")
}

fn keep_event(event: Value, draft: &mut Draft) {
    let index = event.at("index").count();
    let is_passed = match event.at("type").string().as_deref() {
        Some("content_block_start") => {
            draft.passed_block = index.filter(|_| is_passed_on(event.at("content_block")));
            draft.passed_block.is_some()
        }
        Some("content_block_delta") => draft.passed_block == index || event.at("delta").at("citation").is_some(),
        Some("content_block_stop") => true,
        Some("message_start") => return draft.keep(event, |key| key == "message"),
        Some("message_delta") => return draft.keep(event, |key| key != "type"),
        _ => false,
    };
    draft.deltas.extend(is_passed.then(|| Delta::Other(event.json().to_owned())));
}

pub fn read_event(event: Value, draft: &mut Draft) {
    if draft.keeps_source() {
        keep_event(event, draft);
    }
    let (index, delta) = (event.at("index").count(), event.at("delta"));
    match event.at("type").string().as_deref() {
        Some("message_start") => read_ending(None, event.at("message").at("usage"), draft),
        Some("content_block_start") => {
            let Some(block) = event.at("content_block") else { return };
            // An input of `{}` here is only a placeholder for the pieces that follow.
            if let Some(place) = read_block(block, index, draft) {
                draft.add_arguments(place, block.at("input").filter(|input| !input.is_empty()));
            }
        }
        Some("content_block_delta") => {
            draft.add_text(delta.at("text"));
            draft.add_reasoning(REASONING, delta.at("thinking"));
            keep_signed(delta.at("signature"), draft);
            if let Some(&place) = index.and_then(|index| draft.places.get(&index)) {
                draft.add_arguments(place, delta.at("partial_json"));
            }
        }
        Some("message_delta") => read_ending(delta.at("stop_reason"), event.at("usage"), draft),
        Some("message_stop") => draft.is_over = true,
        _ => {}
    }
}

/// Reads one content block. If it is a call, returns its position among the reply's calls.
fn read_block(block: Value, index: Option<u64>, draft: &mut Draft) -> Option<usize> {
    match &*block.at("type").string()? {
        "text" => draft.add_text(block.at("text")),
        "thinking" => {
            draft.thinking_start = draft.reply.reasoning.len();
            draft.add_reasoning(REASONING, block.at("thinking"));
            keep_signed(block.at("signature"), draft);
        }
        "redacted_thinking" => draft.reply.thinking_blocks.push(block.compact()),
        "tool_use" => {
            let place = draft.start_call(index, block.at("id").word());
            draft.reply.calls[place].name = block.at("name").word().unwrap_or_default();
            draft.reply.calls[place].is_of_toolset = block.at("toolset_name").is_some();
            let source = Some(block).filter(|_| draft.keeps_source());
            draft.reply.calls[place].extra = object! {}.with_others(source, &["type", "id", "name", "input"]);
            return Some(place);
        }
        _ => {}
    }
    None
}

/// A signature completes the open thinking block, so store that block with it.
fn keep_signed(signature: Option<Value>, draft: &mut Draft) {
    if let Some(signature) = signature.word() {
        let thinking = &draft.reply.reasoning[draft.thinking_start..];
        let block = object! { "type": "thinking", "thinking": thinking, "signature": signature };
        draft.reply.thinking_blocks.push(block.to_json());
    }
}

fn read_ending(stop_reason: Option<Value>, usage: Option<Value>, draft: &mut Draft) {
    let cached = ["cache_read_input_tokens", "cache_creation_input_tokens"].map(|name| usage.at(name).count());
    let prompt =
        usage.at("input_tokens").count().map(|fresh| cached.into_iter().flatten().fold(fresh, u64::saturating_add));
    // The last event may repeat `input_tokens` without the cached part.
    let known = draft.reply.usage.map(|usage| usage.prompt_tokens);
    draft.add_usage(prompt.max(known), usage.at("output_tokens").count());
    draft.add_usage_details(cached[0], usage.at("output_tokens_details").at("thinking_tokens").count());

    let Some(reason) = stop_reason.word() else { return };
    let in_openai_words = match reason.as_str() {
        // A stop sequence inside a call leaves the call's input empty, so the reply counts as cut off.
        "stop_sequence" if !draft.reply.calls.is_empty() => "length",
        "end_turn" | "stop_sequence" => "stop",
        "tool_use" => "tool_calls",
        "max_tokens" | "model_context_window_exceeded" => "length",
        "refusal" => "content_filter",
        other => other,
    };
    draft.reply.finish_reason = Some(in_openai_words.to_owned());
}
