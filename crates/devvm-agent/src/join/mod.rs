//! Joining a server, setting the guest up and keeping it so, and undoing all that.

mod options;
mod plan;
mod proof;
pub mod reconnect;
pub mod registration;
pub mod set_up;
mod tags;
mod undo;

pub use self::options::JoinOptions;
pub use self::plan::{DirectCredential, JoinPlan};
pub use self::tags::{JoinTarget, TagOptions};
pub use self::undo::undo;
