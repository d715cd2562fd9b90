//! The one way to run things in a guest.

mod agent;
pub mod agent_source;
mod delivery;
pub mod plugin_source;
mod shell;

pub use self::agent::{Inspection, JoinResult};
pub use self::shell::Guest;
