//! What becomes of VMs when their owner's identity provider, or server.toml, stops vouching for the
//! owner, and when it does so again.
//!
//! A session that has merely idled out looks the same as a person who has left, and a typo the same
//! as a right that was taken away. So the VMs get a grace before they lapse, and can come back.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::Arc;

use devvm_protocol::message::LoginGrant;
use devvm_protocol::{Label, VmId};
use futures_util::{StreamExt, stream};

use super::restoring::Restores;
use super::transitions::Transitions;
use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::identity::{
    Authenticated, CredentialRecord, LoginState, RECHECKS_AT_ONCE, SignIns, SignedIn, Validity,
    past_grace,
};
use crate::model::{
    Actor, Cause, Credential, KeyRecord, LoginRecord, OwnerId, PersonId, Policy, Result, Suspension,
};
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

    /// Tries everyone who is due, and returns the first failure. The turn ends early if a provider's
    /// pause begins or ends, since others are then due.
    pub async fn recheck_people(&self, actor: &Actor) -> Result<()> {
        let paused = self.sign_ins.paused_issuers();
        let due = self.sign_ins.due_rechecks(&paused).await?;
        let rechecks = stream::iter(due)
            .take_while(|_| ready(self.sign_ins.paused_issuers() == paused))
            .map(|person| self.recheck(actor, person))
            .buffer_unordered(RECHECKS_AT_ONCE as usize);
        rechecks.collect::<Vec<_>>().await.into_iter().collect()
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
            self.start_or_end_grace(&mut writer, actor, (&login).into())
                .await?;
            writer.commit_batch().await?;
            self.bring_back(actor, &OwnerId::Login(login.id)).await?;
        }
        Ok(())
    }

    pub async fn lapse_past_grace(&self, actor: &Actor) -> Result<()> {
        let suspended = self
            .store
            .read_for_chore()
            .await?
            .credentials_in_grace()
            .await?;
        for credential in suspended {
            // Most of the time none is due, which takes no write lock to see.
            let due = self
                .due_by_suspension(&mut self.store.read().await?, &credential)
                .await?;
            if !due.is_empty() {
                self.lapse_vms_of(actor, &credential).await?;
            }
        }
        Ok(())
    }

    fn suspension<'a>(&self, record: impl Into<CredentialRecord<'a>>) -> Option<Suspension> {
        Validity::of(record, &self.policy.settings()).suspension()
    }

    async fn recheck(&self, actor: &Actor, person: PersonId) -> Result<()> {
        self.sign_ins.recheck(actor, &person).await?;
        self.follow_person(actor, &person).await
    }

    /// Starts or ends the grace of each of the person's logins and keys, and restores what may come back.
    async fn follow_person(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        let mut reader = self.store.read().await?;
        let has_changes = !self.changed_logins(&mut reader, person).await?.is_empty()
            || !self.changed_keys(&mut reader, person).await?.is_empty();
        drop(reader);
        if has_changes {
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

    /// The same for the person's keys, on which the VMs depend that joined directly.
    async fn changed_keys(&self, reader: &mut Reader, person: &PersonId) -> Result<Vec<KeyRecord>> {
        let mut keys = reader.keys_of(person).await?;
        keys.retain(|key| self.suspension(key).is_some() != key.suspended_on.is_some());
        Ok(keys)
    }

    async fn start_or_end_graces(&self, actor: &Actor, person: &PersonId) -> Result<()> {
        let mut writer = self.store.write().await?;
        for login in self.changed_logins(&mut writer, person).await? {
            self.start_or_end_grace(&mut writer, actor, (&login).into())
                .await?;
        }
        for key in self.changed_keys(&mut writer, person).await? {
            self.start_or_end_grace(&mut writer, actor, (&key).into())
                .await?;
        }
        Ok(writer.commit().await?)
    }

    async fn start_or_end_grace(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        record: CredentialRecord<'_>,
    ) -> Result<()> {
        let clock = lease_clock::read(writer, &self.clock).await?;
        let starts = self
            .suspension(record)
            .filter(|_| record.suspended_on().is_none());
        let action = starts.map_or(Action::Resume, |_| Action::Suspend);
        let (mut entry, what, name) = match record {
            CredentialRecord::Login(it) => (
                AuditEntry::of_login(action, it),
                format!("login {}", it.id),
                Some(&it.owner),
            ),
            CredentialRecord::Key(it) => (
                AuditEntry::of_key(action, it),
                format!("key {}", it.id),
                it.person.as_ref(),
            ),
        };
        if let Some(cause) = starts.map(Suspension::sentence) {
            tracing::warn!(person = name.map(Label::as_str), cause, "suspending {what}");
            entry = entry.detail(format_args!("{what}: {cause}"));
        }
        let suspended_on = starts.map(|_| clock.reading);
        writer
            .set_suspended_on(&record.credential(), suspended_on)
            .await?;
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

    /// The credential's VMs that are past their grace, as far as the hourly cap lets them lapse now.
    async fn due_by_suspension(
        &self,
        reader: &mut Reader,
        credential: &Credential,
    ) -> Result<Vec<VmId>> {
        let clock = lease_clock::read(reader, &self.clock).await?;
        if past_grace(reader, credential, clock.reading, &self.policy.settings())
            .await?
            .is_none()
        {
            return Ok(Vec::new());
        }
        let mut by_group = BTreeMap::<_, Vec<_>>::new();
        for (id, group) in reader.active_vms_on(credential).await? {
            by_group.entry(group).or_default().push(id);
        }
        let mut due = Vec::new();
        for (group, ids) in by_group {
            let room = lease_clock::room_to_lapse(reader, &group, clock).await?;
            due.extend(ids.into_iter().take(room as usize));
        }
        Ok(due)
    }

    async fn lapse_vms_of(&self, actor: &Actor, credential: &Credential) -> Result<()> {
        let reason =
            Cause::OwnerSuspended.worded("its owner's login is suspended, and the grace is over");
        let mut writer = self.store.write().await?;
        let ids = self.due_by_suspension(&mut writer, credential).await?;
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
