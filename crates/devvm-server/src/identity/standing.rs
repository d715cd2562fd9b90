//! What a person's sign-in means for all their logins and keys. They stay in only while their
//! provider is seen to vouch for them.

use devvm_local::terminal::minute;
use devvm_protocol::{Code, Label};
use jiff::{SignedDuration, Timestamp};

use crate::model::{Refusal, Result, SignInStatus, Suspension};
use crate::settings::{Purpose, Settings};

const SIGN_IN: &str = "run `devvm login --sso`, which also keeps your VMs or brings them back";
/// How late a recheck may be before it counts as missed.
const LEEWAY: SignedDuration = SignedDuration::from_secs(10);

/// Why a login or key of someone who signs in does not count. `by_admin` is that of the key.
pub(super) fn suspension(
    sign_in: Option<&SignInStatus>,
    by_admin: bool,
    settings: &Settings,
) -> Option<Suspension> {
    let sign_in = sign_in?;
    if sign_in.refused_at.is_some() {
        Some(Suspension::ByProvider)
    } else if sign_in.expired_at.is_some() {
        Some(Suspension::Expired)
    } else if sign_in.claims.provider(settings, Purpose::People).is_none() {
        Some(Suspension::NoProvider)
    } else {
        by_admin.then_some(Suspension::KeyOfAdmin)
    }
}

/// `what` is the login or key, such as "the login of alice".
pub(super) fn check_not_suspended(
    what: &str,
    sign_in: Option<&SignInStatus>,
    by_admin: bool,
    settings: &Settings,
) -> Result<()> {
    let Some(why) = suspension(sign_in, by_admin, settings) else {
        return Ok(());
    };
    let since = sign_in.and_then(|it| it.refused_at.or(it.expired_at));
    let since = since
        .map(|at| format!(" since {}", minute(at)))
        .unwrap_or_default();
    let detail = format!("{what} is suspended{since}: {}", why.sentence());
    Err(Refusal::new(Code::LoginSuspended, detail, SIGN_IN))
}

/// Refuses someone whom their provider has not vouched for during the grace, whoever's fault that is.
/// They keep what they have. `what` completes "cannot".
pub(super) fn check_vouched_for(
    name: &Label,
    what: &str,
    sign_in: Option<&SignInStatus>,
    settings: &Settings,
    now: Timestamp,
) -> Result<()> {
    let Some(SignInStatus {
        claims,
        vouched_at: Some(vouched_at),
        trouble,
        ..
    }) = sign_in
    else {
        return Ok(());
    };
    let Some((provider_name, provider)) = claims.provider(settings, Purpose::People) else {
        return Ok(());
    };
    let silence = now.duration_since(*vouched_at);
    // A grace may be shorter than the time between two rechecks.
    let has_missed_a_recheck = trouble.is_some() || silence > provider.recheck_every.0 + LEEWAY;
    if silence < provider.grace.0 || !has_missed_a_recheck {
        return Ok(());
    }
    let cause = trouble
        .as_ref()
        .map(|it| format!("; {it}"))
        .unwrap_or_default();
    Err(Refusal::new(
        Code::LoginSuspended,
        format_args!(
            "{name} cannot {what}: the identity provider {provider_name} has not vouched for them since {}{cause}",
            minute(*vouched_at)
        ),
        "run `devvm login --sso`; if that fails too, tell the server's operator",
    ))
}
