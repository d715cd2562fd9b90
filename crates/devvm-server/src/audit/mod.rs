//! TODO

pub mod action;
mod trail;

pub(crate) use self::action::Action;
pub use self::trail::AuditTrail;
pub(crate) use self::trail::{Entry, refusal_event};
