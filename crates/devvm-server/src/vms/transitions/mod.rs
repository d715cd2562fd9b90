//! The only code that changes a VM's state.
//!
//! A change takes two steps. One transaction stores the new state, its audit event, and the note that
//! every master is owed it. After the commit, `apply` has this server's master follow. If the server
//! dies in between, `apply_owed` finishes the work.

mod activate;
mod apply;
mod batches;
mod endings;
mod quota;
mod states;

pub(super) use self::activate::{Agent, Join};
pub use self::states::Transitions;
pub(crate) use self::states::lapse_at;
