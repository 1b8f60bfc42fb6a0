use crate::chat::reply::Draft;
use crate::json::{Lookup, Value};

const REASONING_FIELDS: [&str; 3] = ["reasoning_content", "reasoning", "reasoning_text"];

/// Takes a completion, or one chunk of it. Returns whether it was one.
pub fn read(completion: Value, is_whole: bool, draft: &mut Draft) -> bool {
    let usage = completion.at("usage");
    draft.add_usage(usage.at("prompt_tokens").count(), usage.at("completion_tokens").count());
    let choice = completion.at("choices").items().find(|choice| choice.at("index").count().unwrap_or(0) == 0);
    if let Some(reason) = choice.at("finish_reason").word() {
        draft.reply.finish_reason = Some(reason);
    }
    let Some(message) = choice.at("delta").or(choice.at("message")) else { return false };
    // Some servers fill two of the fields with the same text.
    draft.add_reasoning(REASONING_FIELDS.iter().filter_map(|field| message.at(field)).find(|it| it.word().is_some()));
    draft.add_text(message.at("content"));
    message.at("content").items().for_each(|part| draft.add_text(part.at("text")));
    draft.add_text(message.at("refusal"));
    message.at("tool_calls").items().for_each(|call| read_call(call, is_whole, draft));
    true
}

fn read_call(call: Value, is_whole: bool, draft: &mut Draft) {
    let (index, id, function) = (call.at("index").count(), call.at("id").word(), call.at("function"));
    let name = function.at("name").word();
    let last = draft.reply.calls.len().checked_sub(1);
    let open = index.map_or(last, |index| draft.places.get(&index).copied()).filter(|&place| {
        // Some servers give every call index 0, or none. A new id or name then tells them apart.
        let open = &draft.reply.calls[place];
        let is_another = match (&id, &open.id) {
            _ if open.arguments.is_empty() && name.as_ref() == Some(&open.name) => false,
            (Some(id), Some(open_id)) => id != open_id && name.is_some(),
            _ => index.is_none() && name.is_some() && !open.arguments.is_empty(),
        };
        !is_whole && !is_another
    });
    let place = open.unwrap_or_else(|| draft.start_call(index, None));
    let known = &mut draft.reply.calls[place];
    known.id = known.id.take().or(id);
    // A name may come in pieces, or again in every chunk.
    known.name.extend(name.filter(|name| *name != known.name));
    draft.add_arguments(place, function.at("arguments"));
}
