use std::sync::{Arc, LazyLock};

use crate::schema::{Schema, ShapeId, lower_case, normal_key};

pub struct Tool {
    pub name: String,
    pub parameters: Arc<Schema>,
}

static ANY_OBJECT: LazyLock<Arc<Schema>> =
    LazyLock::new(|| Arc::new(Schema::guide(r#"{"type": "object"}"#).unwrap_or_else(|_| unreachable!("this is JSON"))));

impl Tool {
    /// With no `parameters`, or ones that allow anything, the arguments only have to be an object.
    pub fn new(name: String, parameters: Option<Arc<Schema>>) -> Self {
        let parameters = parameters.filter(|schema| schema.root() != ShapeId::ANY);
        Self { name, parameters: parameters.unwrap_or_else(|| Arc::clone(&ANY_OBJECT)) }
    }

    pub fn declares(&self, key: &str) -> bool {
        self.parameters.declares(self.parameters.root(), key)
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
            let mut similar = self.0.iter().filter(|tool| !normal.is_empty() && normal_key(&tool.name) == normal);
            similar.next().filter(|_| similar.next().is_none())
        })
    }

    /// Whether `word` is the start of something that [`Self::find`] takes, with any id after a colon.
    pub(super) fn may_start_name(&self, word: &str) -> bool {
        // Symbols are left out, since one at the end of a word may yet turn out to be a separator.
        let word = String::from_iter(letters_and_digits(word.split(':').next().unwrap_or_default()));
        let starts = |prefix: &str, name: &str| {
            letters_and_digits(prefix).chain(letters_and_digits(name)).take(word.chars().count()).eq(word.chars())
        };
        self.0.iter().any(|tool| PREFIXES.iter().chain(&[""]).any(|prefix| starts(prefix, &tool.name)))
    }

    /// The tools' names, in the order that they were given.
    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(|tool| tool.name.as_str()).collect()
    }
}

fn letters_and_digits(text: &str) -> impl Iterator<Item = char> {
    lower_case(text).filter(|c| c.is_alphanumeric())
}

// A server compiles its tools and their schemas once, and shares them among its threads.
const _: () = {
    const fn is_send_and_sync<T: Send + Sync>() {}
    is_send_and_sync::<Schema>();
    is_send_and_sync::<Toolbox>();
};
