//! TODO

mod aws;
mod aws_challenge;
mod id_token;
mod providers;
mod sso;

pub(super) use self::aws::Verifier;
pub(super) use self::providers::OidcState;
pub use self::sso::FlowStep;
