//! One module for each kind of login. It checks that kind of credential, and hands the `Identity` that
//! it has found to `Logins`.

mod aws;
mod aws_challenge;
mod id_token;
mod providers;
mod service_key;
mod sso;

pub(super) use self::aws::Verifier;
pub use self::aws::{AwsCaller, AwsLogins};
pub use self::id_token::IdTokenLogins;
pub use self::providers::Providers;
pub use self::service_key::KeyLogins;
pub use self::sso::{FlowStep, RECHECKS_AT_ONCE, SignIns, SignedIn, SsoFlows};
