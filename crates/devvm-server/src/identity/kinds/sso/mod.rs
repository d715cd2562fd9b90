//! TODO

mod flows;
mod rechecks;
mod sign_ins;

pub use self::flows::FlowStep;
