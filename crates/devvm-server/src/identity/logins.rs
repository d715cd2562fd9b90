//! Logins: how they begin, and how they end.

use devvm_protocol::message::{LoginGrant, LoginRequest};
use devvm_protocol::{Code, GroupName, Label, LoginId, LoginToken};

use super::access::Access;
use super::proofs::{KeyHolder, LeavingOwner, Operator, Owner};
use super::status::{LOG_IN, LoginState};
use crate::audit::{Action, Entry};
use crate::model::{Actor, LoginOrigin, LoginRecord, Refusal, Result};
use crate::store::{PersonId, Reader, Writer, lease_clock};

/// Someone whose credential has passed its check, and who is to get a login.
pub(super) struct Newcomer {
    pub origin: LoginOrigin,
    pub owner: Label,
    pub person_id: Option<PersonId>,
}

impl Access {
    pub async fn owner(&self, caller: &Actor, token: &LoginToken) -> Result<Owner> {
        let mut reader = self.store.read().await?;
        let login = known_login(&mut reader, token).await?;
        self.owner_of(&mut reader, caller, login).await
    }

    /// Also takes a suspended login, which a later sign-in would otherwise bring back to life.
    pub async fn owner_logging_out(
        &self,
        caller: &Actor,
        token: &LoginToken,
    ) -> Result<LeavingOwner> {
        let mut reader = self.store.read().await?;
        let login = known_login(&mut reader, token).await?;
        if self.login_state(&login) != LoginState::Suspended {
            self.owner_of(&mut reader, caller, login.clone()).await?;
        }
        Ok(LeavingOwner {
            actor: caller.known_as(&login),
            login,
        })
    }

    pub async fn log_in(&self, holder: &KeyHolder, request: LoginRequest) -> Result<LoginGrant> {
        let key = &holder.key;
        if let Some(wanted) = request.group.filter(|wanted| *wanted != key.group) {
            self.policy.group(&wanted)?;
            return Err(Refusal::new(
                Code::WrongGroup,
                format_args!("that service key is for group {}, not {wanted}", key.group),
                format_args!("use the service key of group {wanted}"),
            ));
        }
        let mut writer = self.store.write().await?;
        self.use_key(&mut writer, holder).await?;
        let newcomer = Newcomer {
            origin: LoginOrigin::Key(key.id.clone()),
            owner: key.person.clone().unwrap_or(request.owner),
            person_id: key.person_id.clone(),
        };
        let grant = self
            .grant_login(&mut writer, &holder.actor, &key.group, newcomer)
            .await?;
        writer.commit().await?;
        Ok(grant)
    }

    /// Its VMs stay as they are, for a later login to take over.
    pub async fn log_out(&self, LeavingOwner { login, actor }: &LeavingOwner) -> Result<()> {
        let mut writer = self.store.write().await?;
        let now = self.clock.now();
        writer.log_out(&login.id, now).await?;
        Entry::of_login(Action::LogOut, login)
            .record(&mut writer, actor, now)
            .await?;
        Ok(writer.commit().await?)
    }

    /// One page of them, each with the number of its VMs.
    pub async fn logins(
        &self,
        _: &Operator,
        after: Option<&LoginRecord>,
    ) -> Result<Vec<(LoginRecord, u32)>> {
        Ok(self.store.read_for_report().await?.logins(after).await?)
    }

    pub async fn login(&self, _: &Operator, id: &LoginId) -> Result<LoginRecord> {
        named_login(&mut self.store.read().await?, id).await
    }

    /// Its VMs are left to the caller.
    pub(crate) async fn revoke_login(
        &self,
        writer: &mut Writer,
        operator: &Operator,
        id: &LoginId,
    ) -> Result<()> {
        let login = named_login(writer, id).await?;
        let now = self.clock.now();
        writer.revoke_login(id, now).await?;
        let entry = Entry::of_login(Action::RevokeLogin, &login);
        entry.record(writer, &operator.actor, now).await
    }

    /// The last step of every way to log in.
    pub(super) async fn grant_login(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        group: &GroupName,
        newcomer: Newcomer,
    ) -> Result<LoginGrant> {
        let membership = self.membership(group)?;
        let token = LoginToken::generate();
        let clock = lease_clock::read(writer, &self.clock).await?;
        let now = clock.read_at;
        let login = LoginRecord {
            id: LoginId::of(&token),
            origin: newcomer.origin,
            group: group.clone(),
            owner: newcomer.owner,
            person_id: newcomer.person_id,
            created_at: now,
            logged_out_at: None,
            has_idled_out: false,
            revoked_at: None,
            suspended_on: None,
        };
        writer
            .insert_login(token.digest(), &login, clock.reading)
            .await?;
        Entry::of_login(Action::LogIn, &login)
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
            "`devvm-server login list` shows the ids",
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
