//! Finding keys that an object repeats.

use std::collections::HashMap;

use super::Tree;

/// Hashes a key to one of 64 bits. If all of an object's keys get different bits, it cannot have a duplicate.
#[cfg_attr(feature = "full", inline(always))]
pub fn key_bit(quoted_key: &[u8]) -> u64 {
    let len = quoted_key.len();
    let mix = len
        + 31 * usize::from(quoted_key[1])
        + 7 * usize::from(quoted_key[len - 2])
        + 3 * usize::from(quoted_key[len / 2]);
    1 << (mix % 64)
}

/// Up to this many keys, comparing each pair is quicker than hashing.
const FEW_KEYS: usize = 16;

/// Marks each key of `object` that a later one overrides.
pub fn mark_overridden(tree: &mut Tree, object: u32) {
    let value = tree.value(object);
    let mut overridden = Vec::new();
    if value.len() <= FEW_KEYS {
        let mut members = value.written_members();
        while let Some(member) = members.next() {
            let key = member.key.text();
            overridden.extend(members.clone().any(|later| later.key.text() == key).then(|| member.key.id()));
        }
    } else {
        let mut seen = HashMap::with_capacity(value.len());
        overridden.extend(value.written_members().filter_map(|member| seen.insert(member.key.text(), member.key.id())));
    }
    for key in overridden {
        tree.nodes.override_key(object, key);
        tree.has_duplicates = true;
    }
}
