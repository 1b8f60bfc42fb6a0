//! Any bytes: as a server's reply, they decode alike however they are split. As a client's request, they convert to JSON.

#![no_main]

use llmend::internals::chat::{Decoder, Delta, Undecodable, Wire, anthropic, responses};
use llmend::internals::json::{ToJson, parse_object};
use llmend::internals::reply::Reply;
use llmend_fuzz::step_for;

fn decode(bytes: &[u8], wire: Wire, is_streamed: bool, step: usize) -> Result<(Reply, Vec<Delta>), Undecodable> {
    let mut decoder = Decoder::new(wire, is_streamed, true);
    let deltas = Vec::from_iter(bytes.chunks(step).flat_map(|piece| decoder.push(piece)));
    decoder.finish().map(|(reply, last)| (reply, [deltas, last].concat()))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for wire in [Wire::OpenAi, Wire::Ollama, Wire::Anthropic] {
        for is_streamed in [false, true] {
            let whole = decode(bytes, wire, is_streamed, usize::MAX);
            assert_eq!(decode(bytes, wire, is_streamed, step_for(bytes)), whole);
            if let (Ok((reply, deltas)), true) = (whole, is_streamed) {
                let texts =
                    deltas.iter().filter_map(|it| if let Delta::Text(text) = it { Some(&**text) } else { None });
                assert_eq!(String::from_iter(texts), reply.content);
            }
        }
    }
    let Some(request) = str::from_utf8(bytes).ok().and_then(parse_object) else { return };
    for converted in [anthropic::as_chat(request.root()), responses::as_chat(request.root())].into_iter().flatten() {
        assert!(serde_json::from_str::<serde::de::IgnoredAny>(&converted.chat.to_json()).is_ok());
    }
});
