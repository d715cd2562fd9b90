//! Getting a login, and using it.

pub mod call_error;
pub mod key_prompt;
pub mod method;
pub mod moved_server;
pub mod session;
pub mod sso;
