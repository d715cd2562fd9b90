//! Reaching the Salt master itself, without a minion.

mod ports;
mod sign_in;

pub use ports::reach;
pub use sign_in::{Session, sign_in};
