//! A VM's life: how it becomes active, lapses and is removed.
//!
//! Every change takes the same two steps. One transaction stores the new state (`transitions`), and
//! then `apply` has the master follow. If the server dies in between, `apply_owed` finishes the
//! work.

mod bulk;
mod by_hand;
mod ending;
mod enrol;
mod ephemeral;
mod groups;
mod hook;
mod import;
mod leases;
mod machines;
mod old_agents;
mod quota;
mod refusals;
mod removal;
mod reporting;
mod restore;
mod suspension;
mod transitions;

use std::sync::Arc;

use devvm_protocol::VmId;
use devvm_protocol::message::Vm;

pub use self::ending::Ended;
pub use self::hook::Registered;
pub(super) use self::transitions::lapse_at;

use self::reporting::ReportLimit;
use super::access::Access;
use super::lease_clock::Ticker;
use super::policy::Policy;
use super::reconciler::{Applied, IdLock, Reconciler};
use super::{Actor, Result};
use crate::clock::Clock;
use crate::store::Store;

pub struct Lifecycle {
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    access: Arc<Access>,
    reconciler: Arc<Reconciler>,
    lease_ticker: Ticker,
    report_limit: ReportLimit,
}

impl Lifecycle {
    pub(super) fn new(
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

    async fn lock_and_apply(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    /// Has the master follow, and lapses each VM whose key it refuses. Returns the VMs as they are
    /// afterwards.
    async fn apply(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<Vec<Vm>> {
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
