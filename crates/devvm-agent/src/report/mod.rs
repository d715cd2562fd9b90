//! What the guest says of itself: the last highstate, and whether the minion runs.

pub mod recorder;
pub mod send;
