//! What becomes of VMs when their owner's identity provider, or server.toml, stops vouching for the
//! owner, and when it does so again.
//!
//! A session that has merely idled out looks the same as a person who has left, and a typo the same
//! as a right that was taken away. So the VMs get a grace before they lapse, and can come back.

use devvm_protocol::message::LoginGrant;
use devvm_protocol::{LoginId, VmId};
use futures_util::future::join_all;

use super::lifecycle::Lifecycle;
use super::transitions::Job;
use crate::audit::{Action, Entry};
use crate::identity::{LoginState, Proof, SignedIn};
use crate::model::{Actor, Cause, Holder, LoginRecord, Result};
use crate::store::{PersonId, Reader, Writer, lease_clock};

impl Lifecycle {
    pub async fn log_in_person(&self, signed_in: &SignedIn) -> Result<LoginGrant> {
        let (grant, person) = self.access.log_in_person(signed_in).await?;
        if let Err(refusal) = self.follow_standing(signed_in.actor(), &person).await {
            // The login stands, and the next recheck does this again.
            tracing::warn!(%person, cause = refusal.for_the_log(), "cannot end a suspension yet");
        }
        Ok(grant)
    }

    /// Tries everyone who is due, and returns the first failure.
    pub async fn recheck_people(&self, actor: &Actor) -> Result<()> {
        let due = self.access.due_rechecks().await?;
        let rechecks = due.iter().map(|person| self.recheck(actor, person));
        join_all(rechecks).await.into_iter().collect()
    }

    /// After a change of server.toml: starts or ends the grace of IAM identities and CI jobs. People who
    /// sign in follow at their next recheck.
    pub async fn follow_rules(&self, actor: &Actor) -> Result<()> {
        let mut reader = self.store.read_for_chore().await?;
        let mut logins = reader.iam_and_job_logins_with_vms_or_grace().await?;
        drop(reader);
        logins.retain(|login| self.access.is_vouched_for(login) == login.suspended_on.is_some());
        for login in logins {
            let mut writer = self.store.write().await?;
            self.start_or_end_grace(&mut writer, actor, &login).await?;
            writer.commit_batch().await?;
            self.bring_back(actor, &Holder::Login(login.id)).await?;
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

    async fn recheck(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        self.access.recheck(actor, person).await?;
        self.follow_standing(actor, person).await
    }

    /// Starts or ends the grace of each of the person's logins, and restores what may come back.
    async fn follow_standing(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        let changed = self
            .changed_logins(&mut self.store.read().await?, person)
            .await?;
        if !changed.is_empty() {
            self.record_standing(actor, person).await?;
        }
        self.bring_back(actor, &Holder::Person(person.clone()))
            .await
    }

    async fn bring_back(&self, actor: &Actor, holder: &Holder) -> Result<()> {
        let ids = self.restorable(holder).await?;
        for refusal in self.in_batches(actor, Job::Restore, &ids).await? {
            let (person, cause) = (holder.id(), refusal.for_the_log());
            tracing::warn!(person, cause, "cannot bring a VM back");
        }
        Ok(())
    }

    /// Those whose grace is to start or to end.
    async fn changed_logins(
        &self,
        reader: &mut Reader,
        person: &PersonId,
    ) -> Result<Vec<LoginRecord>> {
        let vms = reader.records_of(&Holder::Person(person.clone())).await?;
        let is_suspended = |login: &LoginRecord| {
            // A lead keeps their login when the group stops admitting them, but not their VMs.
            let has_vms = vms
                .iter()
                .any(|vm| vm.sponsor.login_id() == Some(&login.id));
            let is_affected = has_vms || login.suspended_on.is_some();
            self.access.login_state(login) == LoginState::Suspended
                || (is_affected && !self.access.is_vouched_for(login))
        };
        let mut logins = reader.logins_of(person).await?;
        logins.retain(|login| is_suspended(login) != login.suspended_on.is_some());
        Ok(logins)
    }

    async fn record_standing(&self, actor: &Actor, person: &PersonId) -> Result<()> {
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
        let (entry, suspended_on) = match login.suspended_on {
            None => {
                let cause = self.access.why_suspended(login).sentence();
                let person = login.holder();
                tracing::warn!(person = person.id(), login = %login.id, cause, "suspending a login");
                let entry = Entry::of_login(Action::Suspend, login);
                let detail = format!("login {}: {cause}", login.id);
                (entry.detail(detail), Some(clock.reading))
            }
            Some(_) => (Entry::of_login(Action::Resume, login), None),
        };
        writer.set_suspended_on(&login.id, suspended_on).await?;
        entry.record(writer, actor, clock.read_at).await
    }

    async fn restorable(&self, holder: &Holder) -> Result<Vec<VmId>> {
        let mut reader = self.store.read().await?;
        let mut ids = Vec::new();
        for record in reader.records_of(holder).await? {
            if record.cause == Some(Cause::OwnerSuspended)
                && !self.access.is_cut_off(&mut reader, &record.sponsor).await?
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
        if !self.access.is_past_grace(&login, clock.reading) {
            return Ok(Vec::new());
        }
        let room = lease_clock::room_to_lapse(reader, &login.group, clock).await?;
        let records = reader.records_of(&Holder::Login(login.id)).await?;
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
            self.lapse(&mut writer, actor, id, &reason).await?;
            writer.mark_expired(id, self.clock.now()).await?;
        }
        writer.commit_batch().await?;
        self.apply_all(actor, &ids).await
    }
}
