//! Work on many VMs, in batches that are short enough for a join to wait for.

use devvm_protocol::{Code, VmId};

use super::states::Transitions;
use crate::masters::IdLock;
use crate::model::{Actor, Refusal, Result};

impl Transitions {
    /// Applies all that this master is owed: after a crash, a killed command, a broken key store,
    /// or a change that another master's server made. It tries every VM, and returns the first failure.
    pub async fn apply_owed(&self, actor: &Actor) -> Result<()> {
        self.carry_out_endings(actor).await?;
        let mut outcome = Ok(());
        let mut last = None;
        loop {
            let mut owed = self.store.read().await?.owed_vms(last.as_ref()).await?;
            if owed.is_empty() {
                return outcome;
            }
            match self.apply_all(actor, &owed).await {
                Err(refusal) if refusal.code == Code::DatabaseFailed => return Err(refusal),
                applied => outcome = outcome.and(applied),
            }
            last = owed.pop();
        }
    }

    /// Tries every VM, and returns the first failure.
    pub(in crate::vms) async fn apply_all(&self, actor: &Actor, ids: &[VmId]) -> Result<()> {
        let apply = |lock| async move { self.apply(actor, &lock).await.map(drop) };
        let refusals = self.in_batches(ids, apply).await?;
        refusals.into_iter().next().map_or(Ok(()), Err)
    }

    /// Does `work` on each batch, under its lock. Returns a refusal for each VM that has failed.
    /// Only a failing database ends the work early.
    pub(in crate::vms) async fn in_batches<'a, Work: Future<Output = Result<()>>>(
        &'a self,
        ids: &[VmId],
        work: impl Fn(IdLock<'a>) -> Work,
    ) -> Result<Vec<Refusal>> {
        let mut refusals = Vec::new();
        let mut to_do = self.reconciler.batches(ids);
        to_do.reverse();
        while let Some(batch) = to_do.pop() {
            let done = match self.reconciler.lock_all(&batch).await {
                Ok(lock) => work(lock).await,
                Err(refusal) => Err(refusal),
            };
            match done {
                Ok(()) => {}
                Err(refusal) if refusal.code == Code::DatabaseFailed => return Err(refusal),
                Err(refusal) if batch.len() == 1 => refusals.push(refusal),
                // One VM that fails must not keep the others of its batch out.
                Err(_) => to_do.extend(batch.into_iter().rev().map(|id| vec![id])),
            }
        }
        Ok(refusals)
    }
}
