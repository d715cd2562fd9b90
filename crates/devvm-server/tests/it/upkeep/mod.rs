//! Changing an installation that is in use.

mod agents;
mod groups;
mod lost_registry;
mod moving;
mod new_ca;
pub mod restore;
mod restore_refusals;
