//! Getting keys and records back in step: restoring VMs, importing keys, and following `salt-key`.

mod by_hand;
mod import;
mod restore;

pub use self::import::Imports;
pub use self::restore::Restores;
