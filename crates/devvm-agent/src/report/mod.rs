//! What the guest says of itself: the last highstate, and how the minion is doing.

mod gather;
pub mod hooks;
mod send;

pub use self::gather::{gather, highstate_json, highstate_sentence};
pub use self::send::{send_or_warn, send_with_retries};
