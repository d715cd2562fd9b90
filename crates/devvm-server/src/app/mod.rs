//! The parts of the server wired together, the chores that they do by themselves, and making a new
//! server.

pub mod agents;
pub mod chores;
mod copy;
mod registry;
pub mod setup;
mod trim;

pub use self::registry::Registry;
pub use self::setup::{FIRST_GROUP, MasterAccess, NewSettings};
