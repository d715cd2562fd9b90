//! Removing VMs, and the operator's commands that end trust.

mod ended_credentials;
mod ending;
mod one_vm;

pub use self::ended_credentials::end_vms_of_ended_credentials;
pub use self::ending::{EndedVms, Endings};
pub use self::one_vm::Removals;
