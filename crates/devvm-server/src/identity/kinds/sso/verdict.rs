//! What a provider's failure to refresh a sign-in says about the person.

use std::time::Duration;

use crate::identity::oidc::Error;

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// The provider has said clearly that the sign-in is over.
    Person,
    /// A refusal that providers give for a leaver, and also for a wrong secret or a fault of their
    /// own. Only other people's refreshes can tell.
    Unclear,
    /// Our client or its settings are wrong.
    Ours,
    /// The provider is down, slow or busy. With the time that it has asked us to wait.
    Outage(Option<Duration>),
}

impl Fault {
    pub(super) fn of(error: &Error) -> Self {
        match error {
            Error::Unavailable { retry_after, .. } => Self::Outage(*retry_after),
            Error::BadFile(_) => Self::Ours,
            _ if error.names_the_client() => Self::Ours,
            _ if error.code() == Some("invalid_grant") => Self::Person,
            Error::Refused { .. } | Error::BadAnswer(_) | Error::BadToken { .. } => Self::Unclear,
        }
    }
}
