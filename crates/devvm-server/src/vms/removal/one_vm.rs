//! The removal of one VM, by each of those who may: the owner, a lead, the guest, and the operator in
//! the page.

use std::sync::Arc;

use devvm_protocol::VmId;
use devvm_protocol::message::Removal;

use crate::identity::{Authenticated, Developer, EnrolledVm, Visitor, not_your_vm};
use crate::masters::Reconciler;
use crate::model::{Actor, Cause, Reason, Result, VmRecord};
use crate::store::Store;
use crate::vms::transitions::Transitions;

#[derive(Clone)]
pub struct Removals {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
    pub(in crate::vms) transitions: Transitions,
}

impl Removals {
    /// For the VM's owner, or a lead of its group.
    pub async fn remove_by_login(&self, developer: &Developer, id: &VmId) -> Result<Removal> {
        let removal = self.remove(developer.actor(), id, |record| {
            reason_of_login(developer, record)
        });
        removal.await.map_err(|refusal| refusal.about(id))
    }

    pub async fn remove_in_page(&self, visitor: &Visitor, id: &VmId) -> Result<Removal> {
        let judge = |record: &VmRecord| {
            visitor.check_may_act_on(record)?;
            match visitor {
                Visitor::Operator(_) => Ok(by_the_operator()),
                Visitor::Developer(developer) => reason_of_login(developer, record),
            }
        };
        let removal = self.remove(visitor.actor(), id, judge);
        removal.await.map_err(|refusal| refusal.about(id))
    }

    pub async fn leave(&self, guest: &EnrolledVm) -> Result<Removal> {
        let reason = Cause::Left.worded("it left with `devvm-agent leave`");
        self.remove(guest.actor(), &guest.record().vm.id, |_| Ok(reason))
            .await
    }

    /// `judge` sees the record under the write lock, and gives the reason or refuses.
    pub(in crate::vms) async fn remove(
        &self,
        actor: &Actor,
        id: &VmId,
        judge: impl FnOnce(&VmRecord) -> Result<Reason>,
    ) -> Result<Removal> {
        let mut writer = self.store.write().await?;
        let record = writer.known_vm(id).await?;
        let reason = judge(&record)?;
        self.transitions
            .mark_removed(&mut writer, actor, &record, &reason)
            .await?;
        writer.commit().await?;
        let applied = self.transitions.lock_and_apply(actor, id).await;
        applied.map_err(|refusal| {
            refusal.after_recording(format_args!(
                "{id} is removed for good, but its key is still on the master"
            ))
        })?;
        if reason.cause.is_by_force() {
            let ids = std::slice::from_ref(id);
            let dropped = self.reconciler.check_all_have_dropped(ids).await;
            dropped.map_err(|refusal| {
                refusal.after_recording(format_args!(
                    "{id} is removed for good, but not off every master"
                ))
            })?;
        }
        Ok(Removal {
            id: Some(record.vm.id),
            known: true,
        })
    }
}

pub(in crate::vms) fn by_the_operator() -> Reason {
    Cause::RemovedByOperator.worded("the operator removed it")
}

fn reason_of_login(developer: &Developer, record: &VmRecord) -> Result<Reason> {
    if developer.owns(record) {
        return Ok(Cause::RemovedByOwner.worded("its owner removed it"));
    }
    if !developer.leads(record) {
        return Err(not_your_vm(record));
    }
    let lead = &developer.login().owner;
    Ok(Cause::RemovedByOperator.worded(format_args!("{lead}, a lead of its group, removed it")))
}
