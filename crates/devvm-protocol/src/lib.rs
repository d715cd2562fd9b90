//! What the devvm programs say to each other: ids, credentials and the `/v1` messages. Nothing here
//! reads a file or the network.
//!
//! Every type here is checked when it is parsed, so code that takes one need not check it again.

#[macro_use]
mod text;

mod address;
mod announcement;
mod armor;
mod arn;
mod choices;
mod credential;
mod credential_id;
mod digest;
pub mod discovery;
mod endpoint;
pub mod health;
mod id_token;
pub mod identity_token;
pub mod message;
mod minion_settings;
mod name;
#[cfg(feature = "openapi")]
mod openapi;
pub mod people;
mod problem;
pub mod region;
pub mod report;
mod rsa_key;
pub mod sso;
mod ticket;

pub use address::Address;
pub use announcement::Announcement;
pub use armor::redact;
pub use arn::{Arn, Principal};
pub use choices::{Environment, Grain, MinionChoices};
pub use credential::{
    Kind, LoginToken, MachineToken, PageToken, Pass, ServiceKey, Token, VmToken, kind,
};
pub use credential_id::{KeyId, LoginId};
pub use digest::Digest;
pub use discovery::Discovery;
pub use endpoint::{CA_NAME, Endpoint, Host, PINNED_ALPN, ServerUrl, Trust};
pub use id_token::IdToken;
pub use identity_token::IdentityToken;
pub use minion_settings::MinionSettings;
pub use name::{Arch, GroupName, Label, Prefix, VmId};
pub use problem::{Code, Problem};
pub use region::Region;
pub use rsa_key::{PrivateKey, Proof, PublicKey};
pub use text::{Invalid, closest};
pub use ticket::{HookTicket, MachineOptions, Ticket};
