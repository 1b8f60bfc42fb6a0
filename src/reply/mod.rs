//! The one place where a model's reply is checked. [`read`] takes what was asked for (a [`Demand`]), a [`Policy`] and a
//! [`Reply`], and returns a [`Reading`]: the reply's calls, prose or JSON, or else its fault. Guardrails, the runner,
//! the proxy and the middleware only act on that result.

mod beside;
mod call;
mod demand;
mod fault;
mod ids;
mod message;
mod note;
mod own_schema;
mod policy;
mod read;
mod reading;

pub use call::ReadCall;
pub use demand::{Demand, Terms, ToolChoice};
pub use fault::{BLAMELESS, Fault, FaultKind};
pub use ids::{KeptIds, assign_ids};
pub use message::{Loss, NativeCall, Reply, Usage};
pub use note::Note;
pub use own_schema::{Fitting, OwnSchema, OwnSchemas};
pub use policy::Policy;
pub use read::read;
pub use reading::{Json, Reading};
