//! One request to the proxy, from the client's body to the reply's last byte. An [`Exchange`] is a state machine over the
//! same model call and guards that the runner uses. Does no I/O, and knows nothing of routes, headers or other requests.

mod compiled;
mod demand;
mod estimate;
mod exchange;
mod failure;
mod format;
mod intake;
mod judge;
mod outlet;
mod report;
mod revise;
mod settings;

pub(crate) use demand::Demand;
pub use estimate::estimate_tokens;
pub use exchange::{Exchange, Setup, Step};
pub use failure::Failure;
pub(crate) use format::{Mended, mend};
pub use intake::{model_for, read_body};
pub use report::{Note, Report, Status};
pub use settings::{Protocol, Replay, Settings};
