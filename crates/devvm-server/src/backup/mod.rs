//! Putting a backup in the registry's place.
//!
//! `prepare` makes the new registry in a file of its own, the draft, and changes nothing else. Only
//! `carry_out` touches the server's files, and one rename or one transaction at its end replaces the
//! registry. So a restore that fails or is killed can simply be run again.

mod copy;
mod draft;
mod files;
mod folder;
mod predecessor;
mod restore;

pub use self::restore::{MOST_NAMED, OnMaster, Outlook, prepare};
