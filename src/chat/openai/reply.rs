use super::details::{DETAILS, details_choice};
use super::{REASONING, REASONING_FIELDS};
use crate::chat::draft::Draft;
use crate::chat::{Delta, Verbatim};
use crate::json::{Lookup, NULL, Object, ToJson, Value, object};

/// Reads a whole completion, or one chunk of a stream. Returns whether it is in this protocol.
pub fn read(completion: Value, is_whole: bool, draft: &mut Draft) -> bool {
    let usage = completion.at("usage");
    draft.add_usage(usage.at("prompt_tokens").count(), usage.at("completion_tokens").count());
    let cached = usage.at("prompt_tokens_details").at("cached_tokens").count();
    draft.add_usage_details(cached, usage.at("completion_tokens_details").at("reasoning_tokens").count());
    let choice = completion.at("choices").items().find(|&choice| is_first(choice));
    if draft.keeps_source() {
        if is_whole || usage.or(choice.at("finish_reason")).is_some() {
            draft.keep(completion, |key| is_whole || key != "choices");
        }
        draft.deltas.extend(completion.at("choices").items().filter_map(unread).map(Delta::Other));
    }
    if let Some(reason) = choice.at("finish_reason").word() {
        draft.reply.finish_reason = Some(reason);
    }
    let Some(message) = choice.at("delta").or(choice.at("message")) else { return false };
    // Some servers fill two of the fields with the same text.
    if let Some(field) = REASONING_FIELDS.into_iter().find(|field| message.at(field).word().is_some()) {
        draft.add_reasoning(field, message.at(field));
    }
    draft.add_text(message.at("content"));
    for part in message.at("content").items() {
        // Mistral's reasoning is a part of the content, with parts of its own.
        part.at("thinking").items().for_each(|thought| draft.add_reasoning(REASONING, thought.at("text")));
        draft.add_reasoning(REASONING, part.at("thinking"));
        draft.add_text(part.at("text"));
    }
    read_details(message.at(DETAILS), is_whole, draft);
    draft.reply.is_refusal |= message.at("refusal").word().is_some();
    draft.add_text(message.at("refusal").filter(|_| !draft.keeps_source()));
    message.at("tool_calls").items().for_each(|call| read_call(call, is_whole, draft));
    true
}

fn read_details(details: Option<Value>, is_whole: bool, draft: &mut Draft) {
    details.items().for_each(|piece| draft.details.add(piece, is_whole));
    if draft.keeps_source() && details.items().next().is_some() {
        draft.deltas.push(Delta::SignedPiece(details_choice(details)));
    }
}

fn is_first(choice: Value) -> bool {
    choice.at("index").count().unwrap_or(0) == 0
}

/// The members of a choice that are not decoded here, such as `logprobs`, as a choice for a stream's chunk.
fn unread(choice: Value) -> Option<String> {
    if !is_first(choice) {
        return Some(choice.json().to_owned());
    }
    let rest = |source: Option<Value>, is_read: &dyn Fn(&str) -> bool| {
        Object::default().with_members(source, |key| !is_read(key) && source.at(key).is_some())
    };
    let is_read =
        |key: &str| matches!(key, "role" | "content" | "tool_calls" | DETAILS) || REASONING_FIELDS.contains(&key);
    let delta = rest(choice.at("delta").or(choice.at("message")), &is_read);
    let own = rest(Some(choice), &|key| matches!(key, "index" | "delta" | "message" | "finish_reason"));
    let is_empty = delta == Object::default() && own == Object::default();
    (!is_empty).then(|| object! { "index": 0, "delta": delta, "finish_reason": NULL }.and(&own).to_json())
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
    let extra = Object::default().with_others(Some(call), &["index", "id", "type", "function"]).unless_empty();
    let extra = extra.filter(|_| draft.keeps_source());
    draft.extra_contents.extend(call.at("extra_content").map(|it| (place, Verbatim::made(&it))));
    let known = &mut draft.reply.calls[place];
    known.extra = extra.unwrap_or(std::mem::take(&mut known.extra));
    known.id = known.id.take().or(id);
    // A name may come in pieces, or again in every chunk.
    known.name.extend(name.filter(|name| *name != known.name));
    draft.add_arguments(place, function.at("arguments"));
}
