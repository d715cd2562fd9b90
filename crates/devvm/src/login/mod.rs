//! Getting a login from a server, and calling the server with it.
//!
//! Each kind of login is one module, and one variant of `LoginMethod`.

mod attempt;
mod aws;
mod call_error;
mod id_token;
pub mod lookup;
mod method;
pub mod moved_server;
pub mod service_key;
mod session;
mod sso;

pub use self::attempt::LoginAttempt;
pub use self::call_error::CallError;
pub use self::method::LoginMethod;
pub use self::session::Session;
pub use self::sso::Flow;
