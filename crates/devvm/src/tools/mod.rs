//! The tools that make machines. The rest of this program asks them only two things: where a
//! record's machine is, and how to run a command in that machine.

mod command;
mod docker;
mod locator;
mod lxd;
mod machine;
mod query;
mod ssh;
pub mod vagrant;

pub use self::locator::Locator;
pub use self::machine::{Location, Machine};
