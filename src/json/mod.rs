//! The tolerant JSON parser. It reads one value, and returns a tree over valid JSON text, with the fixes that turn the
//! input into that text. It knows nothing of schemas, or of the prose around the value.
//!
//! Terms used throughout: an *opener* or *closer* is an opening or closing bracket (or quote). *Bare* text has no
//! quotes. A text is *cut* if it ends inside the value, as when a model runs out of tokens. The *source* is the input
//! as the model wrote it, and the *fixed text* is the JSON that the fixes make of it.

mod ahead;
mod backslashes;
mod bare_text;
mod brackets;
mod canonical;
mod deserialize;
mod duplicates;
mod ending;
mod error;
mod escapes;
mod excerpt;
mod figure;
mod fix;
mod lookup;
mod nesting;
mod nodes;
mod number;
mod parser;
mod path;
mod plain;
mod room;
mod sequence;
mod settled_escape;
mod source;
mod spellings;
mod splice;
mod splices;
mod string;
mod transcript;
mod tree;
mod word;
mod write;

pub use ahead::leading_key;
pub use canonical::canonical;
pub use deserialize::from_json;
pub use error::{Problem, SyntaxError, line_and_column};
pub use escapes::{LoneSurrogate, code_escape, quoted, quoted_as_written, unescape, without_cut_escape};
pub use excerpt::Excerpts;
pub use figure::figure;
pub use fix::{Fix, Fixes, Risk};
pub use lookup::Lookup;
pub use nesting::MAX_DEPTH;
pub use number::{Number, is_json_number};
pub use parser::{Event, OpenString, Parsed, Parser, Progress, parse_at, parse_object, parse_owned, parse_strict};
pub use path::{Paths, Segment, Step, format_path};
pub use plain::PlainScan;
pub use sequence::Sequence;
pub use source::{Bracket, Peek, Source, Starved, is_space};
pub use splice::{Packable, Splice};
pub use splices::Splices;
pub use string::valid_string;
pub use transcript::Transcript;
pub use tree::{Children, Kind, Member, Members, Tree, Value, compact};
pub(crate) use write::object;
pub use write::{NULL, Object, Raw, ToJson};
