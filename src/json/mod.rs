//! The tolerant parser: text in, a tree and its fixes out. Knows no schema, and nothing of the prose round a value.

mod backslashes;
mod brackets;
mod deserialize;
mod duplicates;
mod ending;
mod error;
mod escapes;
mod excerpt;
mod fix;
mod lookup;
mod nesting;
mod number;
mod parser;
mod path;
mod plain;
mod sequence;
mod source;
mod splice;
mod string;
mod transcript;
mod tree;
mod word;
mod write;

pub use deserialize::{Unreadable, from_json};
pub use error::{Problem, SyntaxError, line_and_column};
pub use escapes::{LoneSurrogate, quoted, quoted_as_written, unescape, without_cut_escape};
pub use excerpt::Excerpts;
pub use fix::{Fix, Fixes, Risk};
pub use lookup::Lookup;
pub use number::{Number, is_json_number};
pub use parser::{
    Event, MAX_DEPTH, OpenString, Parsed, Parser, Progress, parse_at, parse_object, parse_owned, parse_strict,
};
pub use path::{Paths, Segment, format_path};
pub use plain::is_plain;
pub use sequence::Sequence;
pub use source::{Bracket, Peek, Source, Starved, is_space, leading_key};
pub use splice::{Splice, Splices};
pub use string::valid_string;
pub use transcript::Transcript;
pub use tree::{Children, Kind, Member, Members, Tree, Value};
pub(crate) use write::object;
pub use write::{NULL, Object, Raw, ToJson};
