//! Parses a server's error, in any of the protocols.

use crate::json::{Kind, Lookup, Value, parse_strict};

#[derive(Default)]
pub struct ServerError {
    /// The error's message, or the whole body if it is not `is_structured`.
    pub message: String,
    /// The body is an error object of a known protocol.
    pub is_structured: bool,
    /// The error's code and type, and any raw error that a gateway got from the server behind it.
    pub details: Vec<String>,
    /// The status given inside the body. An error in a stream has no other.
    pub status: Option<u16>,
    /// What the model wrote, which Groq includes.
    pub generation: Option<String>,
    /// The context window, which llama.cpp includes.
    pub window: Option<u64>,
}

impl ServerError {
    pub fn read(body: &str) -> Self {
        let unstructured = || Self { message: body.to_owned(), ..Self::default() };
        let Ok(tree) = parse_strict(body) else { return unstructured() };
        // Gemini wraps its error in a list.
        let root = tree.root().items().next().unwrap_or(tree.root());
        let error = root.at("error").unwrap_or(root);
        // Mistral's message may be an object, with the path of each member that it refuses.
        let listed = error.at("message").of_kind(Kind::Object).map(Value::compact);
        let message = error.at("message").word().or(error.word()).or(listed);
        let details = [error.at("code"), error.at("type"), error.at("metadata").at("raw")];
        let statuses = ["code", "status_code"].into_iter().filter_map(|name| error.at(name).count()?.try_into().ok());
        Self {
            is_structured: message.is_some(),
            message: message.unwrap_or_else(|| body.to_owned()),
            details: details.into_iter().filter_map(Lookup::word).collect(),
            status: statuses.into_iter().find(|status| (400..600).contains(status)),
            generation: error.at("failed_generation").word(),
            window: error.at("n_ctx").count(),
        }
    }
}
