//! The guest's system, apart from Salt: its paths, its hostname and its systemd units.

pub mod environment;
pub mod guest;
pub mod hostname;
pub mod units;
