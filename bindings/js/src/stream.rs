//! A stream of model output, held by the host. The other side is `js/stream/channel.ts`.
//!
//! A chunk is a few characters, and wasm-bindgen takes longer to pass a string than the parser takes to read it. So
//! text and changes are passed in two buffers of 32-bit words, which the host writes and reads in place.

use llmend::internals::repair::{Stream, ViewChange};
use llmend::{Finish, Interruption};
use wasm_bindgen::prelude::*;

use super::{compiled, read};

/// The tag that starts a change's value. A first word of 0 or more is instead a string's length, before its code units.
#[repr(i32)]
enum Form {
    /// A string of JSON text follows.
    Json = -1,
    /// The next word is the integer.
    Integer = -2,
    Null = -3,
    True = -4,
    False = -5,
    List = -6,
    Object = -7,
}

#[wasm_bindgen]
pub struct LiveRepair {
    stream: Stream,
    /// The text from the host, with one UTF-16 code unit in each word.
    input: Vec<i32>,
    decoded: String,
    /// The total number of words, and then each change: its action, depth, index and value.
    output: Vec<i32>,
}

#[wasm_bindgen]
impl LiveRepair {
    #[wasm_bindgen(constructor)]
    pub fn new(schema: Option<String>, is_guide: bool, options: &str) -> Result<Self, JsValue> {
        let stream = Stream::new(compiled::schema(schema, is_guide)?, read(options)?);
        Ok(Self { stream, input: Vec::new(), decoded: String::new(), output: Vec::new() })
    }

    #[wasm_bindgen(unchecked_return_type = "WebAssembly.Memory")]
    pub fn memory(&self) -> JsValue {
        wasm_bindgen::memory()
    }

    /// Allocates the input buffer for `len` code units, and returns its address.
    pub fn reserve(&mut self, len: usize) -> *mut i32 {
        self.input = vec![0; len];
        self.input.as_mut_ptr()
    }

    /// Reads the input buffer up to `end`, and returns the address of the output. The first `shown` units are string
    /// text that the host has already appended. A long chunk comes in parts, and only the last has `ends_chunk` set.
    pub fn push(&mut self, shown: usize, end: usize, ends_chunk: bool) -> *const i32 {
        if shown > 0 {
            self.stream.pass_over(decode(&self.input[..shown], &mut self.decoded));
        }
        let changes = self.stream.push(decode(&self.input[shown..end], &mut self.decoded), ends_chunk);
        self.output.clear();
        self.output.push(0);
        changes.for_each(|change| write_change(change, &mut self.output));
        self.output[0] = self.output.len() as i32;
        self.output.as_ptr()
    }
}

fn decode<'t>(units: &[i32], text: &'t mut String) -> &'t str {
    text.clear();
    let ascii = units.iter().take_while(|&&unit| unit < 0x80).map(|&unit| char::from(unit as u8 & 0x7f));
    ascii.for_each(|it| text.push(it));
    let units = &units[text.len()..];
    char::decode_utf16(units.iter().map(|&unit| unit as u16))
        .for_each(|it| text.push(it.unwrap_or(char::REPLACEMENT_CHARACTER)));
    text
}

fn write_change(ViewChange { action, slot, json }: ViewChange, output: &mut Vec<i32>) {
    output.extend([action as i32, slot.depth as i32, slot.index as i32]);
    match json.as_bytes() {
        [b'"', content @ .., _] if content.iter().all(|&byte| byte != b'\\') => {
            write_string(&json[1..json.len() - 1], output)
        }
        [b'n', ..] => output.push(Form::Null as i32),
        [b't', ..] => output.push(Form::True as i32),
        [b'f', ..] => output.push(Form::False as i32),
        b"[]" => output.push(Form::List as i32),
        b"{}" => output.push(Form::Object as i32),
        _ => match json.parse().ok().filter(|_| json != "-0") {
            Some(integer) => output.extend([Form::Integer as i32, integer]),
            None => {
                output.push(Form::Json as i32);
                write_string(json, output);
            }
        },
    }
}

fn write_string(text: &str, output: &mut Vec<i32>) {
    let start = output.len();
    output.push(0);
    text.encode_utf16().for_each(|unit| output.push(unit.into()));
    output[start] = (output.len() - start - 1) as i32;
}

/// What a server's finish reason means.
#[wasm_bindgen(js_name = finishKind, unchecked_return_type = r#""unknown" | "stopped" | "limit" | "refusal" | "failure""#)]
pub fn finish_kind(reason: &str) -> String {
    let kind = match Finish::named(reason) {
        Finish::Unknown => "unknown",
        Finish::Stopped => "stopped",
        Finish::Interrupted(Interruption::Limit) => "limit",
        Finish::Interrupted(Interruption::Refusal) => "refusal",
        Finish::Interrupted(Interruption::Failure) => "failure",
    };
    kind.to_owned()
}
