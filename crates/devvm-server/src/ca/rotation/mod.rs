//! Replacing the CA, and what the server announces so that its clients follow.
//!
//! The database says which CAs are in force, and each of the operator's steps is one transaction on
//! it (`steps`). Every server and every command then makes its own folder match (`catch_up`). So a
//! step is taken once for all servers, and can be killed at any point.

mod announcement;
mod catch_up;
mod readiness;
mod refresh_tokens;
mod steps;

pub use self::announcement::CaRotation;
pub use self::readiness::ClientKind;
pub use self::steps::Stage;
