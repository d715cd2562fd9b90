//! Joining a server, setting the guest up afterwards, and undoing both.

mod plan;
pub mod registration;
pub mod set_up;
mod tags;
mod undo;

pub use self::plan::{DirectCredential, JoinPlan};
pub use self::tags::{JoinTarget, TagOptions};
pub use self::undo::undo;
