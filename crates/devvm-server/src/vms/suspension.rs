//! What becomes of VMs when their owner's identity provider, or server.toml, stops vouching for the
//! owner, and when it does so again.
//!
//! A session that has merely idled out looks the same as a person who has left, and a typo the same
//! as a right that was taken away. So the VMs get a grace before they lapse, and can come back.

use std::sync::Arc;

use devvm_protocol::message::LoginGrant;
use devvm_protocol::{LoginId, VmId};
use futures_util::future::join_all;

use super::restoring::Restores;
use super::transitions::Transitions;
use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::identity::{Authenticated, LoginState, SignIns, SignedIn, Validity, past_grace};
use crate::model::{Actor, Cause, LoginRecord, OwnerId, PersonId, Policy, Result, Suspension};
use crate::store::{Reader, Store, Writer, lease_clock};

pub struct Suspensions {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) sign_ins: SignIns,
    pub(super) transitions: Transitions,
    pub(super) restores: Restores,
}

impl Suspensions {
    pub async fn log_in_person(&self, signed_in: &SignedIn) -> Result<LoginGrant> {
        let (grant, person) = self.sign_ins.log_in(signed_in).await?;
        if let Err(refusal) = self.follow_person(signed_in.actor(), &person).await {
            // The login stands, and the next recheck does this again.
            tracing::warn!(%person, cause = refusal.for_the_log(), "cannot end a suspension yet");
        }
        Ok(grant)
    }

    /// Tries everyone who is due, and returns the first failure.
    pub async fn recheck_people(&self, actor: &Actor) -> Result<()> {
        let due = self.sign_ins.due_rechecks().await?;
        let rechecks = due.iter().map(|person| self.recheck(actor, person));
        join_all(rechecks).await.into_iter().collect()
    }

    /// After a change of server.toml: starts or ends the grace of IAM identities and CI jobs. People who
    /// sign in follow at their next recheck.
    pub async fn follow_rules(&self, actor: &Actor) -> Result<()> {
        let mut reader = self.store.read_for_chore().await?;
        let mut logins = reader.keyless_logins_with_vms_or_grace().await?;
        drop(reader);
        logins.retain(|login| !login.origin.is_rechecked());
        logins.retain(|login| self.suspension(login).is_some() != login.suspended_on.is_some());
        for login in logins {
            let mut writer = self.store.write().await?;
            self.start_or_end_grace(&mut writer, actor, &login).await?;
            writer.commit_batch().await?;
            self.bring_back(actor, &OwnerId::Login(login.id)).await?;
        }
        Ok(())
    }

    pub async fn lapse_past_grace(&self, actor: &Actor) -> Result<()> {
        let mut reader = self.store.read_for_chore().await?;
        let suspended = reader.suspended_logins().await?;
        drop(reader);
        for login in suspended {
            // Most of the time none is due, which takes no write lock to see.
            let due = self
                .due_by_suspension(&mut self.store.read().await?, &login.id)
                .await?;
            if !due.is_empty() {
                self.lapse_vms_of(actor, &login.id).await?;
            }
        }
        Ok(())
    }

    fn suspension(&self, login: &LoginRecord) -> Option<Suspension> {
        Validity::of(login, &self.policy.settings()).suspension()
    }

    async fn recheck(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        self.sign_ins.recheck(actor, person).await?;
        self.follow_person(actor, person).await
    }

    /// Starts or ends the grace of each of the person's logins, and restores what may come back.
    async fn follow_person(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        let changed = self
            .changed_logins(&mut self.store.read().await?, person)
            .await?;
        if !changed.is_empty() {
            self.start_or_end_graces(actor, person).await?;
        }
        self.bring_back(actor, &OwnerId::Person(person.clone()))
            .await
    }

    async fn bring_back(&self, actor: &Actor, owner_id: &OwnerId) -> Result<()> {
        let ids = self.restorable(owner_id).await?;
        for refusal in self.restores.restore_all(actor, &ids).await? {
            let (person, cause) = (owner_id.id(), refusal.for_the_log());
            tracing::warn!(person, cause, "cannot bring a VM back");
        }
        Ok(())
    }

    /// The person's logins whose grace is to start or to end.
    async fn changed_logins(
        &self,
        reader: &mut Reader,
        person: &PersonId,
    ) -> Result<Vec<LoginRecord>> {
        let vms = reader.records_of(&OwnerId::Person(person.clone())).await?;
        let is_suspended = |login: &LoginRecord| {
            // A lead keeps their login when the group stops admitting them, but not their VMs.
            let has_vms = vms
                .iter()
                .any(|vm| vm.credential.login_id() == Some(&login.id));
            let is_affected = has_vms || login.suspended_on.is_some();
            let is_locked_out =
                LoginState::of(login, &self.policy.settings()) == LoginState::Suspended;
            is_locked_out || (is_affected && self.suspension(login).is_some())
        };
        let mut logins = reader.logins_of(person).await?;
        logins.retain(|login| login.revoked_at.is_none());
        logins.retain(|login| is_suspended(login) != login.suspended_on.is_some());
        Ok(logins)
    }

    async fn start_or_end_graces(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        let mut writer = self.store.write().await?;
        for login in self.changed_logins(&mut writer, person).await? {
            self.start_or_end_grace(&mut writer, actor, &login).await?;
        }
        Ok(writer.commit().await?)
    }

    async fn start_or_end_grace(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        login: &LoginRecord,
    ) -> Result<()> {
        let clock = lease_clock::read(writer, &self.clock).await?;
        let starts = self
            .suspension(login)
            .filter(|_| login.suspended_on.is_none());
        let (entry, suspended_on) = match starts {
            Some(why) => {
                let cause = why.sentence();
                let person = login.owner_id();
                tracing::warn!(person = person.id(), login = %login.id, cause, "suspending a login");
                let entry = AuditEntry::of_login(Action::Suspend, login);
                let detail = format!("login {}: {cause}", login.id);
                (entry.detail(detail), Some(clock.reading))
            }
            None => (AuditEntry::of_login(Action::Resume, login), None),
        };
        writer.set_suspended_on(&login.id, suspended_on).await?;
        entry.record(writer, actor, clock.read_at).await
    }

    async fn restorable(&self, owner_id: &OwnerId) -> Result<Vec<VmId>> {
        let mut reader = self.store.read().await?;
        let settings = self.policy.settings();
        let mut ids = Vec::new();
        for record in reader.records_of(owner_id).await? {
            if record.cause == Some(Cause::OwnerSuspended)
                && Validity::read(&mut reader, &record.credential, &settings).await?
                    == Validity::Valid
            {
                ids.push(record.vm.id);
            }
        }
        Ok(ids)
    }

    /// The login's VMs that are past their grace, as far as the hourly cap lets them lapse now.
    async fn due_by_suspension(&self, reader: &mut Reader, id: &LoginId) -> Result<Vec<VmId>> {
        let login = reader.existing_login(id).await?;
        let clock = lease_clock::read(reader, &self.clock).await?;
        if past_grace(&login, clock.reading, &self.policy.settings()).is_none() {
            return Ok(Vec::new());
        }
        let room = lease_clock::room_to_lapse(reader, &login.group, clock).await?;
        let records = reader.records_of(&OwnerId::Login(login.id)).await?;
        let active = records.into_iter().filter(|record| record.is_active());
        Ok(active
            .map(|record| record.vm.id)
            .take(room as usize)
            .collect())
    }

    async fn lapse_vms_of(&self, actor: &Actor, login: &LoginId) -> Result<()> {
        let reason =
            Cause::OwnerSuspended.worded("its owner's login is suspended, and the grace is over");
        let mut writer = self.store.write().await?;
        let ids = self.due_by_suspension(&mut writer, login).await?;
        for id in &ids {
            self.transitions
                .lapse(&mut writer, actor, id, &reason)
                .await?;
            writer.mark_expired(id, self.clock.now()).await?;
        }
        writer.commit_batch().await?;
        self.transitions.apply_all(actor, &ids).await
    }
}
