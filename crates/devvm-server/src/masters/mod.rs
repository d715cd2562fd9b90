//! Making this server's master match the database.
//!
//! A change to a VM is first stored, with a note that each master is owed it. `apply` then does the
//! work on the master and clears the note. It may be repeated, or killed at any point.
//!
//! Nothing here changes a VM's state. If the master will not have a key, `vms` is told.

mod addresses;
mod apply;
mod drift;
mod dropped;
mod heartbeat;
mod installer;
mod locks;
mod master_options;
mod missing_keys;
mod pending;
mod reconciler;
mod rotation;
mod watch;

pub(crate) use self::apply::Applied;
pub use self::drift::Drift;
pub(crate) use self::heartbeat::other_running_masters;
pub use self::heartbeat::{BEAT_EVERY, MasterStatus};
pub(crate) use self::locks::IdLock;
pub use self::missing_keys::MissingKeys;
pub use self::reconciler::Reconciler;
pub use self::rotation::Rotating;
pub use self::watch::MasterWatch;
