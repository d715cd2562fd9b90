//! Who this guest is, and the files in which the agent keeps that.

mod enrolled;
mod file;
pub mod inheritance;
pub mod key;
mod last_renewal;

pub use self::enrolled::{Enrolled, Identity, JoinedBy, NextStep};
pub use self::file::IdentityFile;
pub use self::last_renewal::LastRenewal;
