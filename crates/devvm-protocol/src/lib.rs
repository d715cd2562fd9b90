//! What the devvm programs say to each other: ids, credentials, the `/v1` messages and, with the
//! feature `client`, the one HTTP client.
//!
//! Every type here is checked when it is parsed, so code that takes one need not check it again.

#[macro_use]
mod text;

mod armor;
#[cfg(feature = "client")]
pub mod client;
mod credential;
mod digest;
mod endpoint;
pub mod message;
mod name;
mod problem;
mod rsa_key;
mod ticket;

pub use armor::redact;
pub use credential::{Kind, LoginToken, MachineToken, Pass, ServiceKey, Token, VmToken, kind};
pub use digest::Digest;
pub use endpoint::{CA_NAME, Endpoint, Host, PINNED_ALPN, ServerUrl, Trust};
pub use name::{Arch, GroupName, Label, Prefix, VmId};
pub use problem::{Code, Problem};
pub use rsa_key::{PrivateKey, Proof, PublicKey};
pub use text::Invalid;
pub use ticket::{HookTicket, Ticket};
