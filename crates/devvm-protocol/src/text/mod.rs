//! What all values that travel as text have in common: parsing, serde, and masking secrets.

#[macro_use]
mod parse;
mod period;
pub mod redact;

#[cfg(test)]
pub(crate) use parse::seeded;
pub use parse::{Invalid, closest};
pub(crate) use parse::{excerpt, unwrap_paste};
pub use period::Period;
