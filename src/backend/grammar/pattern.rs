//! Rewrites a regex using only the constructs that every grammar engine supports: character classes, plain groups, `|`
//! and repetition.
//!
//! llama.cpp runs with no grammar at all if it meets `\d` or `\-`, and `(?:` crashes Ollama 0.24.

const MAX_BYTES: usize = 4096;
const MAX_DEPTH: usize = 16;
/// llama.cpp makes a rule for each repetition, and refuses 2000.
const MAX_COUNT: u32 = 256;
const LOOKAROUNDS: [&str; 4] = ["?=", "?!", "?<=", "?<!"];

/// Returns a pattern that matches every text that `source` does. Returns `None` unless `source` is anchored at both
/// ends, as llama.cpp demands, and matches only ASCII that JSON does not escape. An engine applies the pattern to the
/// JSON text, where `.` would run past the closing quote.
///
/// Letters match in either case, since schema libraries leave out the `i` flag. Lookarounds are dropped. So are the
/// limits of a count such as `{1,20}`, because sizes are left to the validator.
pub fn simplified(source: &str) -> Option<String> {
    if source.len() > MAX_BYTES || !source.is_ascii() {
        return None;
    }
    let mut reader = Reader { rest: source };
    let whole = reader.alternatives(0)?;
    reader.rest.is_empty().then(|| format!("^({})$", whole.text))
}

#[derive(Default)]
struct Piece {
    text: String,
    may_be_empty: bool,
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn byte(&mut self) -> Option<u8> {
        let byte = self.rest.bytes().next()?;
        self.rest = &self.rest[1..];
        Some(byte)
    }

    fn alternatives(&mut self, depth: usize) -> Option<Piece> {
        let mut all = Piece::default();
        loop {
            // In `^a|b$`, each alternative has only one anchor.
            (depth > 0 || self.skip("^")).then_some(())?;
            let one = self.sequence(depth)?;
            (depth > 0 || self.skip("$")).then_some(())?;
            all = Piece { text: all.text + &one.text, may_be_empty: all.may_be_empty || one.may_be_empty };
            if !self.skip("|") {
                return Some(all);
            }
            all.text.push('|');
        }
    }

    fn sequence(&mut self, depth: usize) -> Option<Piece> {
        let mut all = Piece { text: String::new(), may_be_empty: true };
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')', '$']) {
            if self.rest.strip_prefix('(').is_some_and(|rest| LOOKAROUNDS.iter().any(|it| rest.starts_with(it))) {
                self.skip_group()?;
                continue;
            }
            let atom = self.atom(depth)?;
            let piece = self.repeated(atom)?;
            all = Piece { text: all.text + &piece.text, may_be_empty: all.may_be_empty && piece.may_be_empty };
        }
        (!all.text.is_empty()).then_some(all)
    }

    fn skip_group(&mut self) -> Option<()> {
        let (mut open, mut is_in_class) = (0, false);
        loop {
            match self.byte()? {
                b'\\' => _ = self.byte(),
                byte @ (b'[' | b']') => is_in_class = byte == b'[',
                b'(' if !is_in_class => open += 1,
                b')' if !is_in_class && open == 1 => return Some(()),
                b')' if !is_in_class => open -= 1,
                _ => {}
            }
        }
    }

    fn atom(&mut self, depth: usize) -> Option<Piece> {
        let characters = match self.byte()? {
            b'(' if depth < MAX_DEPTH => {
                if self.skip("?<") {
                    self.rest = self.rest.split_once('>')?.1;
                }
                self.skip("?:");
                let inner = self.alternatives(depth + 1)?;
                return self.skip(")").then(|| Piece { text: format!("({})", inner.text), ..inner });
            }
            b'[' => self.class()?,
            b'\\' => self.escape()?,
            b'(' | b'.' | b'^' | b'*' | b'+' | b'?' | b'{' => return None,
            byte => 1 << byte,
        };
        Some(Piece { text: class_of(characters)?, may_be_empty: false })
    }

    /// Reads a character class, as a set with one bit for each ASCII character.
    fn class(&mut self) -> Option<u128> {
        (!self.skip("^")).then_some(())?;
        let mut characters = 0;
        while !self.skip("]") {
            let first = self.class_member()?;
            characters |= first;
            if !self.rest.starts_with("-]") && self.skip("-") {
                let last = self.class_member()?;
                // In `[\w-.]`, the hyphen is a literal and not a range.
                let is_range = first.is_power_of_two() && last.is_power_of_two();
                characters |= last | if is_range { last.checked_sub(first)? } else { 1 << b'-' };
            }
        }
        Some(characters)
    }

    fn class_member(&mut self) -> Option<u128> {
        if self.skip("\\") { self.escape() } else { Some(1 << self.byte()?) }
    }

    fn escape(&mut self) -> Option<u128> {
        let all = |is_member: fn(&u8) -> bool| (0..128).filter(is_member).map(|byte| 1 << byte).sum();
        match self.byte()? {
            b'd' => Some(all(u8::is_ascii_digit)),
            b'w' => Some(all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')),
            byte => (!byte.is_ascii_alphanumeric()).then(|| 1 << byte),
        }
    }

    fn repeated(&mut self, atom: Piece) -> Option<Piece> {
        let (least, most) = match self.rest.bytes().next() {
            Some(b'{') => {
                let (counts, rest) = self.rest[1..].split_once('}')?;
                self.rest = rest;
                let (least, most) = counts.split_once(',').unwrap_or((counts, counts));
                (least.parse().ok()?, if most.is_empty() { u32::MAX } else { most.parse().ok()? })
            }
            _ if self.skip("?") => (0, 1),
            _ if self.skip("*") => (0, u32::MAX),
            _ if self.skip("+") => (1, u32::MAX),
            _ => return Some(atom),
        };
        // A lazy repetition matches the same texts.
        self.skip("?");
        let suffix = match (least, most) {
            (0, 0 | 1) => "?".to_owned(),
            // llama.cpp treats `(a*)*` as left recursion.
            _ if atom.may_be_empty => return None,
            _ if least == most && most <= MAX_COUNT => format!("{{{most}}}"),
            (0, _) => "*".to_owned(),
            _ => "+".to_owned(),
        };
        Some(Piece { text: atom.text + &suffix, may_be_empty: least == 0 || atom.may_be_empty })
    }
}

/// Writes a set of characters as a class. `None` if the set is empty, or has a character that JSON escapes.
fn class_of(characters: u128) -> Option<String> {
    let has = |byte: u8| byte < 128 && characters & (1 << byte) != 0;
    let members =
        Vec::from_iter((0..128).filter(|&it: &u8| has(it.to_ascii_lowercase()) || has(it.to_ascii_uppercase())));
    if members.is_empty() || members.iter().any(|byte| byte.is_ascii_control() || b"\"\\".contains(byte)) {
        return None;
    }
    let spelt = |byte: u8| match byte {
        b'[' | b']' | b'^' | b'-' => format!("\\x{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    let runs = members.chunk_by(|low, high| low + 1 == *high).map(|run| match *run {
        [first, _, .., last] => format!("{}-{}", spelt(first), spelt(last)),
        _ => run.iter().map(|&byte| spelt(byte)).collect(),
    });
    Some(format!("[{}]", String::from_iter(runs)))
}

#[cfg(test)]
mod tests {
    use super::simplified;

    #[test]
    fn respells_what_engines_misread() {
        for (source, expected) in [
            (r"^\d{3}-x$", r"^([0-9]{3}[\x2D][Xx])$"),
            (r"^(?:1|2)+?$|^(?<n>3)?$", "^(([1]|[2])+|([3])?)$"),
            (r"^(?!\.)(?=.*[)])[\d-.]{2,9}$", r"^([\x2D.0-9]+)$"),
            (r"^[a-c\]]{5000}$", r"^([A-C\x5Da-c]+)$"),
        ] {
            assert_eq!(simplified(source).as_deref(), Some(expected), "{source}");
        }
    }

    #[test]
    fn leaves_out_what_it_cannot_respell() {
        let escaped = ["^.+$", "^[^@]+$", r"^\s$", "^[ -~]$", "^é$", r"^\p{L}$"];
        let unanchored = ["a", "^a", "^a|b$", r"^a\$", "^a$b$"];
        let other = ["^$", "^(a*)*$", r"^(a)\1$", "^(?i)a$", "^a{,2}$", "^[z-a]$", "^(a$", "^a)$", "^[]$", "^a**$"];
        for source in escaped.iter().chain(&unanchored).chain(&other) {
            assert_eq!(simplified(source), None, "{source}");
        }
    }
}
