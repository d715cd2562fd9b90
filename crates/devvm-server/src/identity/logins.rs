//! Logins of every kind: granting one, checking it at each request, and ending it.

use std::sync::Arc;

use devvm_protocol::message::{LoginGrant, Membership};
use devvm_protocol::{Code, GroupName, Label, LoginId, LoginToken};

use super::login_state::{LOG_IN, LoginState, check_is_active};
use super::proofs::{Developer, LoginToEnd};
use super::rules::Identity;
use crate::audit::{Action, AuditEntry};
use crate::ca::LiveAuthorities;
use crate::clock::Clock;
use crate::model::{Actor, Admin, LoginRecord, Policy, Refusal, Result};
use crate::store::{Reader, Store, Writer, lease_clock};

#[derive(Clone)]
pub struct Logins {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) authorities: LiveAuthorities,
    pub(super) clock: Clock,
}

impl Logins {
    pub async fn authenticate(&self, caller: &Actor, token: &LoginToken) -> Result<Developer> {
        let mut reader = self.store.read().await?;
        let login = known_login(&mut reader, token).await?;
        self.developer_of(&mut reader, caller, login).await
    }

    /// Also takes a suspended login, which a later sign-in would otherwise bring back to life.
    pub async fn authenticate_to_end(
        &self,
        caller: &Actor,
        token: &LoginToken,
    ) -> Result<LoginToEnd> {
        let mut reader = self.store.read().await?;
        let login = known_login(&mut reader, token).await?;
        if self.state(&login) != LoginState::Suspended {
            self.developer_of(&mut reader, caller, login.clone())
                .await?;
        }
        Ok(LoginToEnd {
            actor: caller.known_as(&login),
            login,
        })
    }

    /// The login's VMs stay as they are, for a later login to take over.
    pub async fn log_out(&self, LoginToEnd { login, actor }: &LoginToEnd) -> Result<()> {
        let mut writer = self.store.write().await?;
        let now = self.clock.now();
        writer.log_out(&login.id, now).await?;
        AuditEntry::of_login(Action::LogOut, login)
            .record(&mut writer, actor, now)
            .await?;
        Ok(writer.commit().await?)
    }

    /// One page of logins, each with the number of its VMs.
    pub async fn list(
        &self,
        _: &Admin,
        after: Option<&LoginRecord>,
    ) -> Result<Vec<(LoginRecord, u32)>> {
        Ok(self.store.read_for_report().await?.logins(after).await?)
    }

    pub async fn get(&self, _: &Admin, id: &LoginId) -> Result<LoginRecord> {
        named_login(&mut self.store.read().await?, id).await
    }

    /// The login's VMs are left to the caller.
    pub(crate) async fn revoke(
        &self,
        writer: &mut Writer,
        admin: &Admin,
        id: &LoginId,
    ) -> Result<()> {
        let login = named_login(writer, id).await?;
        let now = self.clock.now();
        writer.revoke_login(id, now).await?;
        let entry = AuditEntry::of_login(Action::RevokeLogin, &login);
        entry.record(writer, admin.actor(), now).await
    }

    pub fn state(&self, login: &LoginRecord) -> LoginState {
        LoginState::of(login, &self.policy.settings())
    }

    pub fn membership(&self, group: &GroupName) -> Result<Membership> {
        let prefix = self.policy.group(group)?.prefix;
        Ok(Membership {
            server_id: self.authorities.get().signing.server_id(),
            group: group.clone(),
            prefix,
        })
    }

    /// A lead or a viewer need not be admitted to have VMs.
    pub(crate) fn check_may_enrol(&self, developer: &Developer) -> Result<()> {
        if developer.may_enrol() {
            return Ok(());
        }
        let (login, settings) = (&developer.login, self.policy.settings());
        Err(Identity::from(login).not_admitted(Code::NotAllowed, Some(&login.group), &settings))
    }

    pub(crate) fn is_lead_or_viewer(&self, login: &LoginRecord) -> bool {
        let rights = Identity::from(login).rights(&login.group, &self.policy.settings());
        rights.sees_whole_group()
    }

    /// Refuses a login that has ended since its check.
    pub(crate) async fn check_again(
        &self,
        reader: &mut Reader,
        developer: &Developer,
    ) -> Result<()> {
        let login = reader.existing_login(&developer.login.id).await?;
        self.developer_of(reader, &developer.actor, login)
            .await
            .map(drop)
    }

    /// Refuses a login that is no longer in force.
    pub(super) async fn developer_of(
        &self,
        reader: &mut Reader,
        caller: &Actor,
        login: LoginRecord,
    ) -> Result<Developer> {
        let (actor, settings) = (caller.known_as(&login), self.policy.settings());
        let checked = check_is_active(reader, &login, &settings).await;
        checked.map_err(|refusal| refusal.of(&actor))?;
        Ok(Developer {
            rights: Identity::from(&login).rights(&login.group, &settings),
            login,
            actor,
        })
    }

    /// The last step of every way to log in.
    pub(super) async fn grant(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        group: &GroupName,
        identity: Identity<'_>,
        computer: Option<&Label>,
    ) -> Result<LoginGrant> {
        let membership = self.membership(group)?;
        let token = LoginToken::generate();
        let clock = lease_clock::read(writer, &self.clock).await?;
        let now = clock.read_at;
        let login = LoginRecord {
            id: LoginId::of(&token),
            origin: identity.origin.clone(),
            group: group.clone(),
            owner: identity.name.clone(),
            person_id: identity.person_id.cloned(),
            // Only what is stored matters here.
            sign_in: None,
            by_admin: identity.by_admin,
            computer: computer.cloned(),
            created_at: now,
            logged_out_at: None,
            has_idled_out: false,
            revoked_at: None,
            suspended_on: None,
        };
        writer
            .insert_login(token.digest(), &login, clock.reading)
            .await?;
        AuditEntry::of_login(Action::LogIn, &login)
            .record(writer, actor, now)
            .await?;
        Ok(LoginGrant {
            token,
            membership,
            owner: login.owner,
        })
    }
}

async fn named_login(reader: &mut Reader, id: &LoginId) -> Result<LoginRecord> {
    reader.login(id).await?.ok_or_else(|| {
        Refusal::new(
            Code::UnknownLogin,
            format_args!("no login has the id \"{id}\""),
            "`login list` shows the ids",
        )
    })
}

async fn known_login(reader: &mut Reader, token: &LoginToken) -> Result<LoginRecord> {
    let login = reader.login_by_digest(token.digest()).await?;
    login.ok_or_else(|| {
        Refusal::new(
            Code::UnknownLogin,
            "this server does not know your login",
            LOG_IN,
        )
    })
}
