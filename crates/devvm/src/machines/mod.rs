//! A machine's life on this host.

pub mod attach_conflicts;
pub mod attached;
pub mod authorization;
pub mod guest_checks;
pub mod inventory;
pub mod packaging;
pub mod predecessors;
pub mod removal_queue;
pub mod ticket;
