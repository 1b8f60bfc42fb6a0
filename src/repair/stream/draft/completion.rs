//! Completing a draft to the value that the whole repair gave.

use std::collections::HashMap;

use crate::json::{Kind, Value};

/// The text that completes a draft to the value `whole`, or `None` if `whole` contradicts the draft. Key order is
/// ignored. `sent` is the draft with its open values closed, and `open` is how many there were: the root, the last
/// value in the root, and so on.
pub fn rest(sent: Value, open: usize, whole: Value) -> Option<String> {
    if open == 0 || sent.kind() != whole.kind() {
        return sent.equals(whole).then(String::new);
    }
    let (kept, further, closer) = match sent.kind() {
        Kind::Object => {
            let mut unsent: HashMap<_, _> = whole.members().map(|member| (member.key.text(), member.value)).collect();
            let pairs = sent.members().map(|member| Some((member.value, unsent.remove(&member.key.text())?)));
            let kept = pairs.collect::<Option<Vec<_>>>()?;
            let further = whole.members().filter(|member| unsent.contains_key(&member.key.text()));
            (kept, Vec::from_iter(further.map(|member| format!("{}:{}", member.key.json(), member.value.json()))), "}")
        }
        Kind::Array if sent.len() <= whole.len() => {
            let further = whole.children().skip(sent.len()).map(|item| item.json().to_owned());
            (sent.children().zip(whole.children()).collect(), further.collect(), "]")
        }
        Kind::String => return whole.json().strip_prefix(sent.json().strip_suffix('"')?).map(str::to_owned),
        _ => return None,
    };
    let mut text = String::new();
    for (index, &(sent, whole)) in kept.iter().enumerate() {
        text += &rest(sent, if index + 1 == kept.len() { open - 1 } else { 0 }, whole)?;
    }
    let comma = if kept.is_empty() || further.is_empty() { "" } else { "," };
    Some([&text, comma, &further.join(","), closer].concat())
}
