//! Talking to OpenID Connect providers. This finds out who someone is, and the registry decides
//! what they may do.
//!
//! Only an issuer that server.toml names is called, at the addresses in its own discovery document.
//! No address in a token or a request is ever fetched, and no redirect is followed.

mod cache;
mod check;
mod client;
mod discovery;
mod error;
mod flows;
mod http;
mod id_token;
mod keys;
mod pace;
mod provider;
mod tokens;

pub use self::error::Error;
pub use self::flows::{BrowserSecrets, DeviceSecrets};
pub use self::id_token::unchecked_claims;
pub use self::provider::Provider;
