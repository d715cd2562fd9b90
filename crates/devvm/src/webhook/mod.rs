//! A master that has only the webhook recipe, and no devvm server.

mod server;
pub mod unregister;

pub use self::server::Webhook;
