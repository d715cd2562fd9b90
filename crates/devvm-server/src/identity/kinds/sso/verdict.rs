//! What a provider's failure to refresh a sign-in says about the person, and what follows from it.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::identity::oidc::{Error, Provider};
use crate::store::SignIn;

/// While a person's refresh does not pass, it is tried at least this often.
const RETRY_EVERY: SignedDuration = SignedDuration::from_mins(1);
/// This many unclear refusals suspend a person, if someone else's refresh has passed between each and
/// the next. Fewer could be a provider's bad moment.
const DOUBTS_TO_SUSPEND: u32 = 3;

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    /// The provider has said clearly that the sign-in is over.
    SignInOver,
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
            _ if error.code() == Some("invalid_grant") => Self::SignInOver,
            Error::Refused { .. } | Error::BadAnswer(_) | Error::BadToken { .. } => Self::Unclear,
        }
    }
}

/// Only a clear refusal drops the token. So someone whom doubts have suspended is still asked about,
/// and comes back if the provider was only unwell.
pub(super) fn note_failure(
    sign_in: &mut SignIn,
    provider: &Provider,
    fault: Fault,
    cause: String,
    now: Timestamp,
) {
    if fault == Fault::Unclear
        && sign_in
            .doubted_at
            .is_none_or(|at| provider.pace.has_passed_since(at))
    {
        sign_in.doubts = DOUBTS_TO_SUSPEND.min(sign_in.doubts + 1);
        sign_in.doubted_at = Some(now);
    }
    if fault == Fault::SignInOver {
        sign_in.refresh_token = None;
    }
    let person = &sign_in.person_id;
    if fault == Fault::SignInOver || sign_in.doubts == DOUBTS_TO_SUSPEND {
        if sign_in.refused_at.is_none() {
            tracing::info!(%person, cause, "a sign-in has ended");
        }
        sign_in.refused_at.get_or_insert(now);
        sign_in.trouble = None;
        return;
    }
    if sign_in.trouble.is_none() {
        tracing::warn!(%person, cause, "cannot check a sign-in; trying again");
    }
    sign_in.next_check_at = sign_in.next_check_at.min(Some(now + RETRY_EVERY));
    sign_in.trouble = Some(cause);
}
