//! The guest's system, apart from Salt: its paths, its hostname and its systemd units.

mod environment;
mod guest;
pub mod hostname;
pub mod paths;
pub mod program;
pub mod systemd;
pub mod units;
pub mod wait;

pub use self::environment::JoinEnvironment;
pub use self::guest::Guest;
