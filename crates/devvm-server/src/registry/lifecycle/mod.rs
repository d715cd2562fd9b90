//! A VM's life: how it becomes active, lapses and is removed.
//!
//! Every change takes the same two steps. One transaction stores the new state (`transitions`), and
//! then `apply` has the master follow. If the server dies in between, `apply_owed` finishes the
//! work.

mod by_hand;
mod enrol;
mod hook;
mod import;
mod leases;
mod machines;
mod old_agents;
mod quota;
mod refusals;
mod removal;
mod transitions;

use std::sync::Arc;
use std::time::Duration;

use devvm_protocol::VmId;
use devvm_protocol::message::Vm;
use tokio::time::timeout;

pub use self::hook::Registered;

use super::access::Access;
use super::policy::Policy;
use super::reconciler::{Applied, IdLock, Reconciler};
use super::{Actor, Result};
use crate::clock::Clock;
use crate::store::{self, Store};

/// A database connection whose peer has lost power never answers, and must not hold up other VMs.
const APPLY_LIMIT: Duration = Duration::from_secs(60);

pub struct Lifecycle {
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    access: Arc<Access>,
    reconciler: Arc<Reconciler>,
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
        }
    }

    /// Applies all that this master is owed: after a crash, a broken key store, or a change that
    /// another master's server made. It tries every VM, and returns the first failure.
    pub async fn apply_owed(&self, actor: &Actor) -> Result<()> {
        let owed = self.store.read().await?.owed_vms().await?;
        let mut outcome = Ok(());
        for id in &owed {
            let applied = timeout(APPLY_LIMIT, self.lock_and_apply(actor, id)).await;
            outcome = outcome.and(applied.unwrap_or(Err(store::Error::TimedOut.into())));
        }
        outcome
    }

    async fn lock_and_apply(&self, actor: &Actor, id: &VmId) -> Result<()> {
        let lock = self.reconciler.lock(id).await?;
        self.apply(actor, &lock).await?;
        Ok(())
    }

    /// Has the master follow, and lapses the VM if the master refuses its key. Returns the VM as it
    /// is afterwards.
    async fn apply(&self, actor: &Actor, lock: &IdLock<'_>) -> Result<Option<Vm>> {
        match self.reconciler.apply(lock).await? {
            Applied::Matches(vm) => return Ok(Some(*vm)),
            Applied::NoSuchVm => return Ok(None),
            Applied::KeyRefused(status) => {
                let mut writer = self.store.write().await?;
                self.lapse_by_master(&mut writer, actor, lock.id(), status)
                    .await?;
                writer.commit().await?;
            }
            Applied::Outdated => {}
        }
        let record = self.store.read().await?.vm(lock.id()).await?;
        Ok(record.map(|record| record.vm))
    }
}
