//! The commands that end trust: revoking a key or a login, and removing VMs, a person or a
//! group.
//!
//! Each has two halves. One short transaction ends the credentials, and notes every VM that is to go.
//! From then on the outcome is certain, since a server finishes whatever is noted. `see_through` then
//! does that work itself, and succeeds only once every master has dropped the keys.

use std::sync::Arc;

use devvm_protocol::{GroupName, KeyId, LoginId, VmId};

use super::one_vm::by_the_operator;
use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::identity::{Keys, Logins, People};
use crate::masters::Reconciler;
use crate::model::{Admin, Cause, Operator, Owner, Policy, Reason, Result};
use crate::store::{OwnerFilter, Store, VmFilter, Writer};
use crate::vms::transitions::Transitions;

/// The VMs that a command has ended. Their keys may still be on the masters.
#[must_use]
pub struct EndedVms(Vec<VmId>);

impl EndedVms {
    pub fn ids(&self) -> &[VmId] {
        &self.0
    }
}

#[derive(Clone)]
pub struct Endings {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) policy: Policy,
    pub(in crate::vms) clock: Clock,
    pub(in crate::vms) keys: Keys,
    pub(in crate::vms) logins: Logins,
    pub(in crate::vms) people: People,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
    pub(in crate::vms) transitions: Transitions,
}

impl Endings {
    pub async fn revoke_key(&self, admin: &Admin, id: &KeyId) -> Result<EndedVms> {
        let mut writer = self.store.write().await?;
        self.keys.revoke(&mut writer, admin, id).await?;
        let filter = VmFilter {
            key: Some(id.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::Revoked.worded(format_args!("the service key {id} was revoked"));
        end_chosen(writer, admin, &filter, &reason).await
    }

    pub async fn revoke_login(&self, admin: &Admin, id: &LoginId) -> Result<EndedVms> {
        let mut writer = self.store.write().await?;
        self.logins.revoke(&mut writer, admin, id).await?;
        let filter = VmFilter {
            login: Some(id.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::Revoked.worded(format_args!("the login {id} was revoked"));
        end_chosen(writer, admin, &filter, &reason).await
    }

    pub async fn remove_person(&self, admin: &Admin, owner: &Owner) -> Result<EndedVms> {
        let mut writer = self.store.write().await?;
        self.people.shut_out(&mut writer, admin, owner).await?;
        let filter = VmFilter {
            owner: Some(OwnerFilter::Id(owner.owner_id())),
            ..VmFilter::default()
        };
        let reason = match admin.is_operator() {
            true => with_its_owner(),
            false => Cause::RemovedByOperator.worded("an admin removed its owner"),
        };
        end_chosen(writer, admin, &filter, &reason).await
    }

    /// Revokes the group's keys and logins, and removes its VMs.
    pub async fn empty_group(&self, operator: &Operator, group: &GroupName) -> Result<EndedVms> {
        let now = self.clock.now();
        let mut writer = self.store.write().await?;
        if writer.revoke_all_of(group, now).await? {
            let entry = AuditEntry::of_group(Action::RemoveGroup, group);
            entry.record(&mut writer, operator.actor(), now).await?;
        }
        let filter = VmFilter {
            group: Some(group.clone()),
            ..VmFilter::default()
        };
        let reason = Cause::RemovedByOperator.worded("the operator removed its group");
        end_chosen(writer, operator, &filter, &reason).await
    }

    pub async fn remove_all(&self, operator: &Operator, ids: Vec<VmId>) -> Result<EndedVms> {
        let mut writer = self.store.write().await?;
        writer.end_named(&ids, &by_the_operator(), operator).await?;
        writer.commit().await?;
        Ok(EndedVms(ids))
    }

    /// Fails, and names the master, if one may still accept any of them.
    pub async fn see_through(&self, admin: &Admin, EndedVms(ids): &EndedVms) -> Result<()> {
        self.transitions.carry_out_endings(admin.actor()).await?;
        let here = self.transitions.apply_all(admin.actor(), ids).await;
        here.map_err(|refusal| {
            let settings = self.policy.settings();
            let own = settings.salt.name.as_str();
            refusal.after_recording(format_args!("the master {own} may still accept these keys"))
        })?;
        self.reconciler.check_all_have_dropped(ids).await
    }
}

async fn end_chosen(
    mut writer: Writer,
    admin: &Admin,
    filter: &VmFilter,
    reason: &Reason,
) -> Result<EndedVms> {
    let ids = writer.end_chosen(filter, reason, admin).await?;
    writer.commit().await?;
    Ok(EndedVms(ids))
}

pub(super) fn with_its_owner() -> Reason {
    Cause::RemovedByOperator.worded("the operator removed its owner")
}
