//! Joining a server, setting the guest up afterwards, and undoing both.

pub mod plan;
pub mod registration;
pub mod set_up;
pub mod tags;
