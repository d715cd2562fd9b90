//! How a person stands with their identity provider. This holds for all their logins and keys.

use jiff::Timestamp;

use super::claims::Claims;

#[derive(Debug, Clone)]
pub struct SignInStatus {
    /// What the provider last said about the person.
    pub claims: Claims,
    pub refused_at: Option<Timestamp>,
    /// When the sign-in was found to be older than `sign_in_lasts`.
    pub expired_at: Option<Timestamp>,
    /// When the person last signed in, or a refresh last passed.
    pub vouched_at: Option<Timestamp>,
    /// Why the last refresh did not pass, if it did not.
    pub trouble: Option<String>,
}
