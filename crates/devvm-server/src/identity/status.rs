//! Whether a login is in force, and if not, why.

use devvm_protocol::Code;

use super::access::Access;
use super::people::check_not_removed;
use super::proofs::Owner;
use super::rules::{Rights, provider_of};
use crate::clock::minute;
use crate::model::{Actor, LoginOrigin, LoginRecord, Refusal, Result};
use crate::store::Reader;

pub(super) const LOG_IN: &str = "run `devvm login`; your VMs will still be yours";

#[derive(Clone, Copy, PartialEq)]
pub enum LoginState {
    Active,
    LoggedOut,
    /// Its group no longer admits the AWS identity or the CI job that made it.
    Unmapped,
    /// The identity provider no longer vouches for its person, or their claims no longer fit.
    Suspended,
    Revoked,
}

impl LoginState {
    /// These appear in JSON, so they never change.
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

/// Why a person's VMs are to lapse.
#[derive(Clone, Copy, PartialEq)]
pub enum Suspension {
    ByProvider,
    NoProvider,
    NoRule,
    NotListed,
}

impl Suspension {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::ByProvider => "the identity provider ended their sign-in",
            Self::NoProvider => "no provider in server.toml has their `issuer` and `client_id`",
            Self::NoRule => "no rule in their group's `admit` fits their claims",
            Self::NotListed => "their group's `aws_identities` does not list them",
        }
    }
}

impl Access {
    pub fn login_state(&self, login: &LoginRecord) -> LoginState {
        if login.revoked_at.is_some() {
            LoginState::Revoked
        } else if self.is_unmapped(login) {
            LoginState::Unmapped
        } else if login.logged_out_at.is_some() {
            LoginState::LoggedOut
        } else if self.is_suspended(login) {
            LoginState::Suspended
        } else {
            LoginState::Active
        }
    }

    /// Whether a list should show it: it has not ended, or still has `vms`.
    pub fn is_current(&self, login: &LoginRecord, vms: u32) -> bool {
        vms > 0
            || matches!(
                self.login_state(login),
                LoginState::Active | LoginState::Suspended
            )
    }

    /// Whether its VMs may stay on the master.
    pub(crate) fn can_sponsor(&self, login: &LoginRecord) -> bool {
        login.revoked_at.is_none() && self.is_vouched_for(login)
    }

    /// Whether its group, and any identity provider, still let its owner have VMs.
    pub(crate) fn is_vouched_for(&self, login: &LoginRecord) -> bool {
        !self.is_suspended(login) && self.rights(login.into(), &login.group).may_enrol
    }

    /// For a login that is no longer vouched for.
    pub(crate) fn why_suspended(&self, login: &LoginRecord) -> Suspension {
        match login.origin {
            LoginOrigin::Sso {
                refused_at: Some(_),
                ..
            } => Suspension::ByProvider,
            LoginOrigin::Aws(_) => Suspension::NotListed,
            _ if provider_of(&self.policy.settings(), &login.origin).is_none() => {
                Suspension::NoProvider
            }
            _ => Suspension::NoRule,
        }
    }

    pub(crate) fn is_lead_or_viewer(&self, login: &LoginRecord) -> bool {
        self.rights(login.into(), &login.group).sees_whole_group()
    }

    /// Refuses a login that has ended since its check.
    pub(crate) async fn check_again(&self, reader: &mut Reader, owner: &Owner) -> Result<()> {
        let login = reader.existing_login(&owner.login.id).await?;
        self.owner_of(reader, &owner.actor, login).await.map(drop)
    }

    /// Refuses a login that is no longer in force.
    pub(super) async fn owner_of(
        &self,
        reader: &mut Reader,
        caller: &Actor,
        login: LoginRecord,
    ) -> Result<Owner> {
        let actor = caller.known_as(&login);
        self.check_not_revoked(reader, &login)
            .await
            .map_err(|refusal| refusal.of(&actor))?;
        if let Some(when) = login.logged_out_at.map(minute) {
            let detail = match login.has_idled_out {
                true => format!("the login ended on {when}, after a whole lease without a VM"),
                false => format!(
                    "the login was ended by `devvm logout` on {when}, or by a restore of the server then"
                ),
            };
            return Err(Refusal::new(Code::LoginEnded, detail, LOG_IN).of(&actor));
        }
        if self.is_suspended(&login) {
            return Err(self.suspended(&login).of(&actor));
        }
        Ok(Owner {
            rights: self.rights((&login).into(), &login.group),
            login,
            actor,
        })
    }

    /// Also refuses an identity that its group no longer lists.
    pub(super) async fn check_not_revoked(
        &self,
        reader: &mut Reader,
        login: &LoginRecord,
    ) -> Result<()> {
        let LoginRecord { owner, group, .. } = login;
        if self.is_unmapped(login) {
            return Err(Refusal::new(
                Code::LoginRevoked,
                format_args!(
                    "the login of {owner} has ended: group {group} no longer lists that identity"
                ),
                "ask the server's operator, or log in as another identity",
            ));
        }
        let Some(at) = login.revoked_at else {
            return Ok(());
        };
        if let Some(id) = &login.person_id
            && let Some(person) = reader.person(id).await?
        {
            check_not_removed(&person)?;
        }
        let mut what = "it";
        if let LoginOrigin::Key(id) = &login.origin
            && reader
                .key(id)
                .await?
                .is_some_and(|key| key.revoked_at == Some(at))
        {
            what = "its service key";
        }
        let when = minute(at);
        Err(Refusal::new(
            Code::LoginRevoked,
            format_args!(
                "the login of {owner} to group {group} has ended: {what} was revoked on {when}"
            ),
            match login.origin {
                LoginOrigin::Sso { .. } => "run `devvm login --sso`; your VMs will still be yours",
                _ => "ask the server's operator for a current service key, then run `devvm login`",
            },
        ))
    }

    fn is_unmapped(&self, login: &LoginRecord) -> bool {
        matches!(login.origin, LoginOrigin::Aws(_) | LoginOrigin::IdToken(_))
            && self.rights(login.into(), &login.group) == Rights::NONE
    }

    fn is_suspended(&self, login: &LoginRecord) -> bool {
        let LoginOrigin::Sso { refused_at, .. } = &login.origin else {
            return false;
        };
        refused_at.is_some() || self.rights(login.into(), &login.group) == Rights::NONE
    }

    fn suspended(&self, login: &LoginRecord) -> Refusal {
        let LoginOrigin::Sso {
            refused_at: Some(at),
            ..
        } = login.origin
        else {
            return self.not_admitted(Code::LoginSuspended, login.into(), Some(&login.group));
        };
        Refusal::new(
            Code::LoginSuspended,
            format_args!(
                "the login of {} is suspended: the identity provider ended their sign-in on {}",
                login.owner,
                minute(at)
            ),
            "run `devvm login --sso`, which also keeps your VMs or brings them back",
        )
    }
}
