//! The one rule for whether a VM may stay on the master. Renewals, health, restores and the grace
//! all go by it.
//!
//! A VM outlives its owner's logout and its key's retirement, but not the revocation of either.

use jiff::SignedDuration;

use super::rules::Identity;
use crate::model::{Credential, GroupAccess, KeyRecord, LoginRecord, Result, Suspension};
use crate::settings::{GRACE, Purpose, Settings};
use crate::store::{Reader, Scope};

/// How the login or service key stands that a VM depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Validity {
    Valid,
    /// Its VMs lapse after the grace, and come back if the suspension ends.
    Suspended(Suspension),
    /// Its VMs lapse at once, and only a join brings one back.
    Revoked,
}

/// The record of a `Credential`.
pub enum CredentialRecord<'a> {
    Login(&'a LoginRecord),
    Key(&'a KeyRecord),
}

impl Validity {
    pub fn of<'a>(credential: impl Into<CredentialRecord<'a>>, settings: &Settings) -> Self {
        let login = match credential.into() {
            CredentialRecord::Key(key) if key.revoked_at.is_some() => return Self::Revoked,
            CredentialRecord::Key(_) => return Self::Valid,
            CredentialRecord::Login(login) => login,
        };
        if login.revoked_at.is_some() {
            Self::Revoked
        } else if login.origin.refused_at().is_some() {
            Self::Suspended(Suspension::ByProvider)
        } else if let GroupAccess::Denied(why) = login.origin.access_to(&login.group, settings) {
            Self::Suspended(why)
        } else if Identity::from(login)
            .rights(&login.group, settings)
            .may_enrol
        {
            Self::Valid
        } else {
            Self::Suspended(Suspension::NoRule)
        }
    }

    /// `of`, with the record read first. An imported VM depends on nothing.
    pub async fn read(
        reader: &mut Reader,
        credential: &Credential,
        settings: &Settings,
    ) -> Result<Self> {
        Ok(match credential {
            Credential::Login(id) => Self::of(&reader.existing_login(id).await?, settings),
            Credential::Key(id) => Self::of(&reader.existing_key(id).await?, settings),
            Credential::None => Self::Valid,
        })
    }

    /// Each credential that is not valid, and that VMs in this scope depend on.
    pub async fn all_invalid(
        reader: &mut Reader,
        scope: &Scope,
        settings: &Settings,
    ) -> Result<Vec<(Credential, Self)>> {
        let mut found = Vec::new();
        for login in reader.logins_in_doubt(scope).await? {
            found.push((
                Credential::Login(login.id.clone()),
                Self::of(&login, settings),
            ));
        }
        for key in reader.keys_in_doubt(scope).await? {
            found.push((Credential::Key(key.id.clone()), Self::of(&key, settings)));
        }
        found.retain(|(_, validity)| *validity != Self::Valid);
        Ok(found)
    }

    pub fn suspension(self) -> Option<Suspension> {
        match self {
            Self::Suspended(why) => Some(why),
            Self::Valid | Self::Revoked => None,
        }
    }
}

/// Why the login is suspended, if its grace is over at this reading of the lease clock.
pub fn past_grace(
    login: &LoginRecord,
    reading: SignedDuration,
    settings: &Settings,
) -> Option<Suspension> {
    let provider = (login.origin.claims()).and_then(|it| it.provider(settings, Purpose::People));
    let grace = provider.map_or(GRACE, |(_, provider)| provider.grace).0;
    let is_over = login.suspended_on? + grace <= reading;
    Validity::of(login, settings)
        .suspension()
        .filter(|_| is_over)
}

impl<'a> From<&'a LoginRecord> for CredentialRecord<'a> {
    fn from(login: &'a LoginRecord) -> Self {
        Self::Login(login)
    }
}

impl<'a> From<&'a KeyRecord> for CredentialRecord<'a> {
    fn from(key: &'a KeyRecord) -> Self {
        Self::Key(key)
    }
}
