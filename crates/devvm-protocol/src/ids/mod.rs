//! The ids and names of VMs and groups, and the digests that name servers and machines.

mod digest;
mod name;

pub use digest::Digest;
pub use name::{Arch, GroupName, Label, Prefix, VmId};
