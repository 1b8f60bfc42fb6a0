//! A server's error, in any of the protocols.

use crate::json::{Kind, Lookup, Value, parse_strict};

#[derive(Default)]
pub struct ServerError {
    /// The whole body, unless `is_structured`.
    pub message: String,
    /// The body has a protocol's shape.
    pub is_structured: bool,
    /// Its code and type, and the error that a gateway had from the server behind it.
    pub details: Vec<String>,
    /// The status that it gives itself, which is all there is of one in a stream.
    pub status: Option<u16>,
    /// What the model wrote, from Groq.
    pub generation: Option<String>,
    /// The context window, from llama.cpp.
    pub window: Option<u64>,
}

impl ServerError {
    pub fn read(body: &str) -> Self {
        let unstructured = || Self { message: body.to_owned(), ..Self::default() };
        let Ok(tree) = parse_strict(body) else { return unstructured() };
        // Gemini sends a list of one.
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
