//! The declared tools, and the ways to look one up by a name that a model wrote.

mod schema;

use std::sync::{Arc, OnceLock};

use crate::schema::{Index, Schema, lower_case, normal_key};
use schema::ToolSchema;

pub struct Tool {
    pub name: String,
    pub parameters: ToolSchema,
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
        Self { name, parameters }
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
pub struct Toolbox {
    tools: Vec<Tool>,
    // Many of a reply's words are looked up, so the names are indexed. Each index is built on first use.
    names: OnceLock<Index>,
    normal_names: OnceLock<Index>,
    letters: OnceLock<Index>,
    /// The [`normal_key`] of each key that a tool may declare.
    keys: OnceLock<Index>,
}

impl Toolbox {
    #[doc(hidden)]
    pub fn of(tools: Vec<Tool>) -> Self {
        let [names, normal_names, letters, keys] = Default::default();
        Self { tools, names, normal_names, letters, keys }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tools.is_empty()
    }

    fn index_by(&self, form: fn(&str) -> String) -> Index {
        Index::new(self.tools.iter().map(|tool| form(&tool.name)).zip(0..).collect())
    }

    fn by_name(&self) -> &Index {
        self.names.get_or_init(|| self.index_by(str::to_owned))
    }

    pub(crate) fn exact(&self, name: &str) -> Option<&Tool> {
        self.by_name().places(name).next().map(|place| &self.tools[place])
    }

    pub(super) fn has_name_starting_with(&self, start: &str) -> bool {
        self.by_name().has_one_starting_with(start)
    }

    /// Whether some tool declares `key`.
    pub(super) fn declares(&self, key: &str) -> bool {
        let keys_of = |(tool, place): (&Tool, usize)| tool.parameters.keys().into_iter().map(move |key| (key, place));
        let index = self.keys.get_or_init(|| Index::new(self.tools.iter().zip(0..).flat_map(keys_of).collect()));
        index.places(&normal_key(key)).any(|place| self.tools[place].declares(key))
    }

    /// Looks up a tool by name. If there is no exact match, case, separators and a namespace are ignored, provided that
    /// only one tool then matches.
    pub(crate) fn find(&self, name: &str) -> Option<&Tool> {
        let bare = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        self.exact(name).or_else(|| self.exact(bare)).or_else(|| {
            let normal = Some(normal_key(bare)).filter(|normal| !normal.is_empty())?;
            let mut similar = self.normal_names.get_or_init(|| self.index_by(normal_key)).places(&normal);
            similar.next().filter(|_| similar.next().is_none()).map(|place| &self.tools[place])
        })
    }

    /// Whether `word` could be the start of a name that [`Self::find`] accepts. An id after a colon is ignored.
    pub(super) fn may_start_name(&self, word: &str) -> bool {
        // Symbols are left out, since one at the end of a word may yet turn out to be a separator.
        let word = letters_and_digits(word.split(':').next().unwrap_or_default());
        let letters = self.letters.get_or_init(|| self.index_by(letters_and_digits));
        PREFIXES.iter().chain(&[""]).map(|prefix| letters_and_digits(prefix)).any(|prefix| {
            let rest = if prefix.starts_with(&word) { Some("") } else { word.strip_prefix(&prefix) };
            rest.is_some_and(|rest| letters.has_one_starting_with(rest))
        })
    }

    /// The tools' names, in the order that they were given.
    pub fn names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| tool.name.as_str()).collect()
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
