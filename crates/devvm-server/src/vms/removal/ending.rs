//! The operator's commands that end trust: revoking a key or a login, and removing VMs, a person or a
//! group.
//!
//! Each has two halves. One short transaction ends the credentials, and notes every VM that is to go.
//! From then on the outcome is certain, since a server finishes whatever is noted. `see_through` then
//! does that work itself, and succeeds only once every master has dropped the keys.

use devvm_protocol::{GroupName, KeyId, LoginId, VmId};

use super::one_vm::by_the_operator;
use crate::audit::{Action, Entry};
use crate::identity::{Operator, Proof};
use crate::model::{Actor, Cause, Reason, Refusal, Result, Somebody, known_vm};
use crate::store::{Ending, OwnerFilter, VmFilter, Writer};
use crate::vms::lifecycle::Lifecycle;

/// In one transaction.
const AT_ONCE: usize = 50;

/// The VMs that a command has ended. Their keys may still be on the masters.
#[must_use]
pub struct Ended(Vec<VmId>);

impl Ended {
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl Lifecycle {
    pub async fn revoke_key(&self, operator: &Operator, id: &KeyId) -> Result<Ended> {
        let mut writer = self.store.write().await?;
        self.access.revoke_key(&mut writer, operator, id).await?;
        let filter = VmFilter {
            key: Some(id.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::Revoked.worded(format_args!("the service key {id} was revoked"));
        end_chosen(writer, operator, &filter, &reason).await
    }

    pub async fn revoke_login(&self, operator: &Operator, id: &LoginId) -> Result<Ended> {
        let mut writer = self.store.write().await?;
        self.access.revoke_login(&mut writer, operator, id).await?;
        let filter = VmFilter {
            login: Some(id.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::Revoked.worded(format_args!("the login {id} was revoked"));
        end_chosen(writer, operator, &filter, &reason).await
    }

    pub async fn remove_person(&self, operator: &Operator, somebody: &Somebody) -> Result<Ended> {
        let mut writer = self.store.write().await?;
        self.access
            .shut_out(&mut writer, operator, somebody)
            .await?;
        let filter = VmFilter {
            owner: Some(OwnerFilter::Holder(somebody.holder())),
            ..VmFilter::default()
        };
        end_chosen(writer, operator, &filter, &with_its_owner()).await
    }

    /// Revokes its keys and logins, and removes its VMs.
    pub async fn empty_group(&self, operator: &Operator, group: &GroupName) -> Result<Ended> {
        let now = self.clock.now();
        let mut writer = self.store.write().await?;
        if writer.revoke_all_of(group, now).await? {
            let entry = Entry::of_group(Action::RemoveGroup, group);
            entry.record(&mut writer, operator.actor(), now).await?;
        }
        let filter = VmFilter {
            group: Some(group.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::RemovedByOperator.worded("the operator removed its group");
        end_chosen(writer, operator, &filter, &reason).await
    }

    pub async fn remove_all(&self, operator: &Operator, ids: Vec<VmId>) -> Result<Ended> {
        let mut writer = self.store.write().await?;
        writer
            .end_named(&ids, &by_the_operator(), operator.name().as_ref())
            .await?;
        writer.commit().await?;
        Ok(Ended(ids))
    }

    /// Fails, and names the master, if one may still accept any of them.
    pub async fn see_through(&self, operator: &Operator, Ended(ids): &Ended) -> Result<()> {
        self.carry_out_endings(operator.actor()).await?;
        let here = self.apply_all(operator.actor(), ids).await;
        here.map_err(|refusal| {
            let settings = self.policy.settings();
            let own = settings.salt.name.as_str();
            let detail = format!("the master {own} may still accept these keys");
            Refusal::new(refusal.code, detail, &refusal.hint).because(refusal.for_the_log())
        })?;
        self.reconciler.check_all_have_dropped(ids).await
    }

    /// A registry that was restored or upgraded may have VMs whose credential has ended. So a start and
    /// `vm restore` do this first.
    pub async fn end_what_has_no_sponsor(&self) -> Result<()> {
        let mut writer = self.store.write().await?;
        writer.end_vms_of_removed_people(&with_its_owner()).await?;
        let reason = Cause::Revoked.worded("its login or service key was revoked");
        writer.end_vms_of_revoked(&reason).await?;
        Ok(writer.commit().await?)
    }

    /// Changes the state of each VM that any command has ended. The masters are then owed that.
    pub(in crate::vms) async fn carry_out_endings(&self, fallback: &Actor) -> Result<()> {
        // Most of the time there is none, which takes no write lock to see.
        while !self.store.read().await?.some_endings(1).await?.is_empty() {
            let mut writer = self.store.write().await?;
            for ending in writer.some_endings(AT_ONCE).await? {
                self.carry_out(&mut writer, ending, fallback).await?;
            }
            writer.commit_batch().await?;
        }
        Ok(())
    }

    async fn carry_out(&self, writer: &mut Writer, ending: Ending, fallback: &Actor) -> Result<()> {
        let Ending {
            id,
            reason,
            operator,
        } = ending;
        let actor = operator.map_or(fallback.clone(), |name| Actor::operator(Some(name)));
        let record = known_vm(writer, &id).await?;
        if !record.is_active() {
            // Even if its state stays as it is, its key may have been put back by hand.
            writer.owe_removal_to_masters(&id).await?;
        }
        match reason.cause {
            Cause::Revoked => self.mark_revoked(writer, &actor, &record, &reason).await?,
            _ => self.mark_removed(writer, &actor, &record, &reason).await?,
        }
        Ok(writer.delete_ending(&id, reason.cause).await?)
    }
}

async fn end_chosen(
    mut writer: Writer,
    operator: &Operator,
    filter: &VmFilter,
    reason: &Reason,
) -> Result<Ended> {
    let name = operator.name();
    let ids = writer.end_chosen(filter, reason, name.as_ref()).await?;
    writer.commit().await?;
    Ok(Ended(ids))
}

fn with_its_owner() -> Reason {
    Cause::RemovedByOperator.worded("the operator removed its owner")
}
