//! A VM's life: how it becomes active, lapses and is removed.
//!
//! Every change takes the same two steps. One transaction stores the new state (`transitions`), and
//! then `apply` has the master follow. If the server dies in between, `apply_owed` finishes the
//! work.

mod enrol;
mod expiry;
mod groups;
mod lifecycle;
mod machines;
mod old_agents;
mod refusals;
mod removal;
mod reports;
mod restoring;
mod suspension;
mod transitions;
mod webhook;

pub use self::lifecycle::Lifecycle;
pub use self::removal::Ended;
pub(crate) use self::transitions::lapse_at;
pub use self::webhook::Registered;
