//! The secrets by which callers prove who they are, and the minion's RSA key.

mod armor;
mod credential_id;
mod id_token;
mod rsa_key;
mod token;

pub use credential_id::{KeyId, LoginId};
pub use id_token::IdToken;
pub use rsa_key::{PrivateKey, Proof, PublicKey};
pub use token::{
    Kind, LoginToken, MachineToken, PageToken, Pass, ServiceKey, Token, VmToken, kind,
};
