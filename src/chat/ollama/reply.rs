use crate::chat::Delta;
use crate::chat::draft::Draft;
use crate::chat::openai::REASONING;
use crate::json::{Lookup, NULL, ToJson, Value, object};

/// Reads a whole reply, or one line of a stream. Returns whether it is in this protocol.
pub fn read(line: Value, draft: &mut Draft) -> bool {
    let message = line.at("message");
    draft.add_reasoning(REASONING, message.at("thinking"));
    draft.add_text(message.at("content"));
    for call in message.at("tool_calls").items() {
        let place = draft.start_call(None, call.at("id").word());
        draft.reply.calls[place].name = call.at("function").at("name").word().unwrap_or_default();
        draft.add_arguments(place, call.at("function").at("arguments"));
    }
    if let Some(logprobs) = line.at("logprobs") {
        // Put them in the form of Chat Completions twice: as a delta for a stream, and in `source` for a whole reply.
        let choice = object! { "index": 0, "logprobs": object! { "content": logprobs } };
        draft.deltas.push(Delta::Other(choice.clone().with("delta", object! {}).with("finish_reason", NULL).to_json()));
        draft.reply.source = Some(object! { "choices": vec![choice] });
    }
    draft.add_usage(line.at("prompt_eval_count").count(), line.at("eval_count").count());
    if line.at("done").flag() == Some(true) {
        draft.is_over = true;
        draft.reply.finish_reason = match line.at("done_reason").word() {
            Some(reason) if reason == "stop" && !draft.reply.calls.is_empty() => Some("tool_calls".to_owned()),
            reason => reason,
        };
    }
    message.at("role").or(message.at("content")).or(message.at("tool_calls")).is_some()
}
