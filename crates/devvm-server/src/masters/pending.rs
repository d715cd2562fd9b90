//! A minion whose key is off the master keeps trying to sign in, and the master files its key as
//! pending each time. On Salt 3008, that file would shut it out even after its key is back.

use super::reconciler::Reconciler;
use crate::model::{Result, VmRecord};
use crate::salt::{Backend, KeyStatus};

impl Reconciler {
    pub async fn sweep_pending(&self) -> Result<()> {
        let pending = Vec::from_iter(self.pending().await?);
        for batch in self.batches(&pending) {
            let lock = self.lock_all(&batch).await?;
            let records = self.store.read().await?.vms_by_id(lock.ids()).await?;
            self.on_master(move |master| {
                records.iter().try_for_each(|record| sweep(master, record))
            })
            .await?;
        }
        Ok(())
    }
}

fn sweep(master: &dyn Backend, record: &VmRecord) -> devvm_local::Result<()> {
    let (id, key) = (&record.vm.id, &record.public_key);
    let is_shadowed = master.key_files(id)?.status(key) == KeyStatus::Shadowed;
    match (record.is_active(), is_shadowed) {
        (true, true) => master.accept(id, key).map(drop),
        (false, false) => master.withdraw(id, key, record.is_removed_for_good()),
        // A key that was accepted or deleted by hand is left to `drift`.
        _ => Ok(()),
    }
}
