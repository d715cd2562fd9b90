//! TODO

use std::sync::Arc;

use devvm_protocol::VmId;
use devvm_protocol::message::Vm;

use super::reports::ReportLimit;
use crate::clock::Clock;
use crate::identity::Access;
use crate::masters::{Applied, IdLock, Reconciler};
use crate::model::{Actor, Policy, Result};
use crate::store::{Store, Ticker};

pub struct Lifecycle {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) access: Arc<Access>,
    pub(super) reconciler: Arc<Reconciler>,
    pub(super) lease_ticker: Ticker,
    pub(super) report_limit: ReportLimit,
}

impl Lifecycle {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        access: &Arc<Access>,
        reconciler: &Arc<Reconciler>,
    ) -> Self {
        Self {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            access: access.clone(),
            reconciler: reconciler.clone(),
            lease_ticker: Ticker::default(),
            report_limit: ReportLimit::new(),
        }
    }

    pub(super) async fn lock_and_apply(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    /// Has the master follow, and lapses each VM whose key it refuses. Returns the VMs as they are
    /// afterwards.
    pub(super) async fn apply(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<Vec<Vm>> {
        let mut vms = Vec::new();
        let mut any_has_changed = false;
        for outcome in self.reconciler.apply(lock).await? {
            match outcome {
                Applied::Matches(vm) => vms.push(*vm),
                Applied::Outdated => any_has_changed = true,
                Applied::KeyRefused(id, status) => {
                    let mut writer = self.store.write().await?;
                    self.lapse_by_master(&mut writer, actor, &id, status)
                        .await?;
                    writer.commit().await?;
                    any_has_changed = true;
                }
            }
        }
        if !any_has_changed {
            return Ok(vms);
        }
        let records = self.store.read().await?.vms_by_id(lock.ids()).await?;
        Ok(records.into_iter().map(|record| record.vm).collect())
    }
}
