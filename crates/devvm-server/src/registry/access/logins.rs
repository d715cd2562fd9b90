//! Logins: how they begin, how they are checked, and how they end.

use devvm_protocol::message::{LoginGrant, LoginRequest, Vm};
use devvm_protocol::people::Role;
use devvm_protocol::{Code, GroupName, Label, LoginId, LoginToken};

use super::persons::check_not_removed;
use super::rules::Rights;
use super::{Access, KeyHolder, LeavingOwner, Operator, Owner};
use crate::clock::minute;
use crate::registry::audit::{Action, Entry};
use crate::registry::{Actor, Refusal, Result, lease_clock};
use crate::store::{self, Holder, LoginOrigin, LoginRecord, PersonId, Reader, Writer};

const LOG_IN: &str = "run `devvm login`; your VMs will still be yours";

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

    /// Also ends its VMs' renewals. Returns the login and those VMs.
    pub async fn revoke_login(
        &self,
        operator: &Operator,
        id: &LoginId,
    ) -> Result<(LoginRecord, Vec<Vm>)> {
        let mut writer = self.store.write().await?;
        let login = writer.login(id).await?.ok_or_else(|| {
            let detail = format!("no login has the id \"{id}\"");
            Refusal::new(
                Code::UnknownLogin,
                detail,
                "`devvm-server login list` shows the ids",
            )
        })?;
        let now = self.clock.now();
        writer.revoke_login(id, now).await?;
        let entry = Entry::of_login(Action::RevokeLogin, &login);
        entry.record(&mut writer, &operator.actor, now).await?;
        let vms = writer
            .vms_of(&Holder::Login(id.clone()), &login.group)
            .await?;
        writer.commit().await?;
        Ok((login, vms))
    }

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
    pub(in crate::registry) fn can_sponsor(&self, login: &LoginRecord) -> bool {
        login.revoked_at.is_none() && self.is_vouched_for(login)
    }

    /// Whether its group, and any identity provider, still let its owner have VMs.
    pub(in crate::registry) fn is_vouched_for(&self, login: &LoginRecord) -> bool {
        !self.is_suspended(login) && self.rights(login.into(), &login.group).may_enrol
    }

    pub(in crate::registry) fn is_lead_or_viewer(&self, login: &LoginRecord) -> bool {
        self.rights(login.into(), &login.group).role != Role::Developer
    }

    /// Refuses a login that has ended since its check.
    pub(in crate::registry) async fn check_again(
        &self,
        reader: &mut Reader,
        owner: &Owner,
    ) -> Result<()> {
        let login = reader.login(&owner.login.id).await?;
        let login = login.ok_or(store::Error::Missing("login"))?;
        self.owner_of(reader, &owner.actor, login).await.map(drop)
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
        let token = LoginToken::draw();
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
                false => format!("the login was ended by `devvm logout` on {when}"),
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

    /// To take an identity off its group's list counts as a revocation.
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
