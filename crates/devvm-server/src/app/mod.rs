//! The rules. The database holds the state that the master is to be in.
//!
//! There are five parts, each in a folder. They use only those above them in this list:
//!
//! - `access` decides who may do what. It turns credentials into proof values.
//! - `succession` replaces the CA, and keeps what the server announces to its clients.
//! - `reconciler` makes the master match the database. It never changes a VM's state.
//! - `lifecycle` takes a VM from enrolment to removal. Its methods demand a proof value.
//! - `reports` answers questions.
//!
//! `recovery` stands apart. It restores a backup, while no registry is being served.

pub mod agents;
pub mod chores;
mod registry;
pub mod setup;
mod trim;

pub use self::registry::Registry;
pub use self::setup::{FIRST_GROUP, MasterAccess, NewSettings};
