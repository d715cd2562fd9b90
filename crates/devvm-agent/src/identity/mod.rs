//! Who this guest is, and the files in which the agent keeps that.

pub mod enrolled;
pub mod file;
pub mod inheritance;
pub mod key;
pub mod last_renewal;
