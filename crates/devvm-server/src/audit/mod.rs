//! The audit trail: who did what to which VM, when and from where.

mod action;
mod entry;
mod trail;
mod words;

pub(crate) use self::action::Action;
pub(crate) use self::entry::AuditEntry;
pub use self::trail::AuditTrail;
pub(crate) use self::trail::refusal_event;
pub use self::words::in_words;
