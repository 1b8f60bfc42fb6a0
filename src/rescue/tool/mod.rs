mod schema;

use std::sync::Arc;

use crate::schema::{Schema, lower_case, normal_key};
use schema::ToolSchema;

pub struct Tool {
    pub name: String,
    pub parameters: ToolSchema,
    /// A reply's words are compared with every tool, so these two forms of its name are made once.
    normal_name: String,
    letters: String,
}

impl Tool {
    /// With no `parameters`, or ones that allow anything, the arguments only have to be an object.
    pub fn new(name: String, parameters: Option<Arc<Schema>>) -> Self {
        Self::of(name, ToolSchema::compiled(parameters))
    }

    /// For a tool that came with a request. See [`Schema::from_request`].
    #[cfg(feature = "backends")]
    pub(crate) fn from_request(name: String, parameters: Option<&str>) -> Self {
        Self::of(name, parameters.map_or_else(|| ToolSchema::compiled(None), ToolSchema::late))
    }

    fn of(name: String, parameters: ToolSchema) -> Self {
        Self { normal_name: normal_key(&name), letters: letters_and_digits(&name), name, parameters }
    }

    pub fn declares(&self, key: &str) -> bool {
        self.parameters.may_declare(key) && self.parameters.declares(self.parameters.root(), key)
    }

    pub fn declares_any(&self) -> bool {
        self.parameters.declares_any(self.parameters.root())
    }
}

/// The namespaces that chat templates put tools in.
const PREFIXES: [&str; 3] = ["functions.", "default_api.", "tools."];

/// The tools that a model may call, with their compiled schemas. It is `Send` and `Sync`.
pub struct Toolbox(#[doc(hidden)] pub Vec<Tool>);

impl Toolbox {
    pub(crate) fn exact(&self, name: &str) -> Option<&Tool> {
        self.0.iter().find(|tool| tool.name == name)
    }

    /// An exact match wins. Otherwise case, separators and a namespace are ignored, if one tool then matches.
    pub(crate) fn find(&self, name: &str) -> Option<&Tool> {
        let bare = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        self.exact(name).or_else(|| self.exact(bare)).or_else(|| {
            let normal = normal_key(bare);
            let mut similar = self.0.iter().filter(|tool| !normal.is_empty() && tool.normal_name == normal);
            similar.next().filter(|_| similar.next().is_none())
        })
    }

    /// Whether `word` is the start of something that [`Self::find`] takes, with any id after a colon.
    pub(super) fn may_start_name(&self, word: &str) -> bool {
        // Symbols are left out, since one at the end of a word may yet turn out to be a separator.
        let word = letters_and_digits(word.split(':').next().unwrap_or_default());
        PREFIXES.iter().chain(&[""]).map(|prefix| letters_and_digits(prefix)).any(|prefix| {
            let rest = if prefix.starts_with(&word) { Some("") } else { word.strip_prefix(&prefix) };
            rest.is_some_and(|rest| self.0.iter().any(|tool| tool.letters.starts_with(rest)))
        })
    }

    /// The tools' names, in the order that they were given.
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(|tool| tool.name.as_str()).collect()
    }
}

fn letters_and_digits(text: &str) -> String {
    lower_case(text).filter(|c| c.is_alphanumeric()).collect()
}

// A server compiles its tools and their schemas once, and shares them among its threads.
const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<Schema>();
    is_send_and_sync::<Toolbox>();
};
