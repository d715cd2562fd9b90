//! Putting a backup in the registry's place.
//!
//! `prepare` makes the new registry in a file of its own, and changes nothing else. Only
//! `carry_out` touches the server's files, and one rename or one transaction at its end replaces the
//! registry. So a restore that fails or is killed can simply be run again.

mod copy;
mod files;
mod folder;
mod new_registry;
mod old_registry;
mod restore;

pub use self::copy::LastEvent;
pub(crate) use self::copy::{check_no_other_server_runs, copy_registry};
pub use self::new_registry::{MOST_NAMED, OnMaster};
pub use self::restore::{RestorePlan, prepare};
