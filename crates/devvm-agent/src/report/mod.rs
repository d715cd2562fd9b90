//! What the guest says of itself: the last highstate, and whether the minion runs.

mod gather;
pub mod recorder;
mod send;

pub use self::gather::{gather, highstate_json, highstate_sentence};
pub use self::send::{send_or_warn, send_with_retries};
