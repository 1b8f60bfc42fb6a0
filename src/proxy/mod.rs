//! Handles one request to the proxy, from the client's body to the last byte of the response. An [`Exchange`] is a
//! state machine that calls the model, checks its reply and retries, with the same code that the runner uses. This
//! module does no I/O, and knows nothing of routes, headers or other requests.

mod estimate;
mod exchange;
mod failure;
mod follow_up;
mod intake;
mod limits;
mod outlet;
mod report;
mod respond;
mod revise;
mod settings;

pub use estimate::estimate_tokens;
pub use exchange::{Exchange, Setup, Step};
pub use failure::Failure;
pub use intake::{model_for, read_body, with_references_resolved};
pub use report::{Report, Status};
pub use settings::{Protocol, Settings};
