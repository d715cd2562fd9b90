//! What ends by itself: the leases of silent VMs, and all that is idle in an ephemeral group.

mod ephemeral;
mod leases;

pub use self::leases::Leases;
