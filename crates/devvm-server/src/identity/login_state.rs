//! Whether a login is in force, and if not, why.

use devvm_local::terminal::minute;
use devvm_protocol::Code;

use super::people::check_not_removed;
use super::rules::{Identity, Rights};
use super::standing::{check_not_suspended, suspension};
use crate::model::{GroupAccess, LoginRecord, Refusal, Result};
use crate::settings::Settings;
use crate::store::Reader;

pub(super) const LOG_IN: &str = "run `devvm login`; your VMs will still be yours";

#[derive(Clone, Copy, PartialEq)]
pub enum LoginState {
    Active,
    LoggedOut,
    /// The group no longer admits the AWS identity or the CI job that made the login.
    Unmapped,
    /// The identity provider no longer vouches for the login's person, or their claims no longer fit.
    Suspended,
    Revoked,
}

impl LoginState {
    pub fn of(login: &LoginRecord, settings: &Settings) -> Self {
        let has_no_rights = Identity::from(login).rights(&login.group, settings) == Rights::NONE;
        if login.revoked_at.is_some() {
            Self::Revoked
        } else if has_no_rights && !login.origin.is_rechecked() {
            Self::Unmapped
        } else if login.logged_out_at.is_some() {
            Self::LoggedOut
        } else if has_no_rights
            || suspension(login.sign_in.as_deref(), login.by_admin, settings).is_some()
        {
            Self::Suspended
        } else {
            Self::Active
        }
    }

    /// Whether a list should show the login: it has not ended, or still has `vms`.
    pub fn is_listed(self, vms: u32) -> bool {
        vms > 0 || matches!(self, Self::Active | Self::Suspended)
    }

    /// These words appear in JSON, so they never change.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::LoggedOut => "logged_out",
            Self::Unmapped => "unmapped",
            Self::Suspended => "suspended",
            Self::Revoked => "revoked",
        }
    }
}

/// Tells the developer why their login does not work, unless it is active.
pub(super) async fn check_is_active(
    reader: &mut Reader,
    login: &LoginRecord,
    settings: &Settings,
) -> Result<()> {
    match LoginState::of(login, settings) {
        LoginState::Active => Ok(()),
        LoginState::Revoked => Err(revoked(reader, login).await?),
        LoginState::Unmapped => Err(unmapped(login)),
        LoginState::LoggedOut => Err(logged_out(login)),
        LoginState::Suspended => {
            let what = format!("the login of {}", login.owner);
            if !matches!(
                login.origin.access_to(&login.group, settings),
                GroupAccess::Denied(_)
            ) {
                check_not_suspended(&what, login.sign_in.as_deref(), login.by_admin, settings)?;
            }
            Err(Identity::from(login).not_admitted(
                Code::LoginSuspended,
                Some(&login.group),
                settings,
            ))
        }
    }
}

pub(super) async fn revoked(reader: &mut Reader, login: &LoginRecord) -> Result<Refusal> {
    let LoginRecord {
        owner,
        group,
        revoked_at,
        ..
    } = login;
    if let Some(id) = &login.person_id
        && let Some(person) = reader.person(id).await?
        && let Err(removed) = check_not_removed(&person)
    {
        return Ok(removed);
    }
    let mut what = "it";
    if let Some(id) = login.origin.key_id()
        && reader
            .key(id)
            .await?
            .is_some_and(|key| key.revoked_at == *revoked_at)
    {
        what = "its service key";
    }
    let when = revoked_at.map(minute).unwrap_or_default();
    Ok(Refusal::new(
        Code::LoginRevoked,
        format_args!(
            "the login of {owner} to group {group} has ended: {what} was revoked on {when}"
        ),
        login.origin.how_to_log_in_again(),
    ))
}

pub(super) fn unmapped(LoginRecord { owner, group, .. }: &LoginRecord) -> Refusal {
    Refusal::new(
        Code::LoginRevoked,
        format_args!("the login of {owner} has ended: group {group} no longer lists that identity"),
        "ask the server's operator, or log in as another identity",
    )
}

fn logged_out(login: &LoginRecord) -> Refusal {
    let when = login.logged_out_at.map(minute).unwrap_or_default();
    let detail = match login.has_idled_out {
        true => format!("the login ended on {when}, after a whole lease without a VM"),
        false => format!(
            "the login was ended by `devvm logout` on {when}, or by a restore of the server then"
        ),
    };
    Refusal::new(Code::LoginEnded, detail, LOG_IN)
}
