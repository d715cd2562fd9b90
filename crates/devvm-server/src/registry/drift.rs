//! Drift: what was done to our keys behind our back. The operator's `salt-key` always wins.

use std::collections::{BTreeSet, HashSet};

use devvm_protocol::VmId;
use devvm_protocol::message::VmState;

use super::apply::IdLock;
use super::audit::Subject;
use super::enrol::{check_master_can_accept, check_no_ban_elsewhere};
use super::{Registry, Result, removal};
use crate::store::{KeyProblem, VmRecord};

/// How the master differs from the active VMs whose keys were written.
#[derive(Default)]
pub struct Drift {
    pub written: usize,
    pub rejected: BTreeSet<VmId>,
    /// Missing, and not yet judged.
    pub missing: BTreeSet<VmId>,
    /// Missing since they went along with many others.
    pub lost: BTreeSet<VmId>,
    /// Marked as lost or banned, and no longer so.
    found: BTreeSet<VmId>,
    /// Accepted, and not among the written: never ours, or put back by hand.
    unexpected: HashSet<VmId>,
    store_is_new: bool,
}

impl Drift {
    pub fn absent(&self) -> impl Iterator<Item = &VmId> {
        self.lost.iter().chain(&self.missing)
    }

    /// Whether what is missing looks like a rebuilt master more than like `salt-key -d`.
    fn is_wholesale(&self) -> bool {
        let (missing, of) = (self.missing.len(), self.written - self.lost.len());
        missing > 0
            && (self.store_is_new
                || (missing >= 2 && missing == of)
                || (missing >= 3 && missing > of / 2)
                || missing > (of / 5).max(10))
    }
}

impl Registry {
    pub async fn drift(&self) -> Result<Drift> {
        // The records first: a key that they call written is then in the listing, unless it went.
        let written = self.store.read().await?.written_vms().await?;
        let banned = self.store.read().await?.banned_here().await?;
        let mut survey = self.on_master(|master| master.survey()).await?;
        let mut drift =
            Drift { written: written.len(), store_is_new: survey.is_new, ..Drift::default() };
        drift.found.extend(banned.into_iter().filter(|id| !survey.rejected.contains(id)));
        for (id, lost) in written {
            match (survey.rejected.contains(&id), survey.accepted.remove(&id), lost) {
                (true, _, _) => drift.rejected.insert(id),
                (_, true, true) => drift.found.insert(id),
                (_, false, true) => drift.lost.insert(id),
                (_, false, false) => drift.missing.insert(id),
                (_, true, false) => continue,
            };
        }
        Ok(Drift { unexpected: survey.accepted, ..drift })
    }

    /// Missing keys are judged only when two looks in a row find the same ones, so that the start of
    /// a folder's deletion is not taken for the operator's choice of a few.
    pub async fn follow_drift(&self, last_look: &mut Drift) -> Result<()> {
        let drift = self.drift().await?;
        let steady = drift.missing == last_look.missing;
        *last_look = drift;
        let drift = &*last_look;

        let wholesale = steady && drift.is_wholesale();
        if wholesale || !drift.found.is_empty() {
            let mut tx = self.store.write().await?;
            for id in &drift.found {
                tx.set_key_problem(id, None).await?;
            }
            if wholesale {
                for id in &drift.missing {
                    tx.set_key_problem(id, Some(KeyProblem::Lost)).await?;
                }
                let detail = format!(
                    "{} of {} keys are missing at once",
                    drift.missing.len(),
                    drift.written
                );
                self.note(&mut tx, "keys_lost", Subject::Master, Some(&detail)).await?;
                tracing::error!(
                    "{detail}; if the master was rebuilt, run `devvm-server vm restore`"
                );
            }
            tx.commit().await?;
        }
        let deleted = drift.missing.iter().filter(|_| steady && !wholesale);
        for id in drift.rejected.iter().chain(deleted) {
            self.lapse_if_off_master(id).await?;
        }
        for id in &drift.unexpected {
            self.follow_acceptance(id).await?;
        }
        Ok(())
    }

    /// Writes a VM's key again, with a new lease if it had lapsed. Only the operator asks for this.
    pub async fn restore(&self, id: &VmId) -> Result<()> {
        self.master().await?;
        self.restore_locked(&self.lock(id).await?, id).await
    }

    /// A key that is back on the master, by `salt-key -a` or from a backup, must not be there
    /// without a lease. A lapsed VM becomes active, and a removed one stays removed.
    async fn follow_acceptance(&self, id: &VmId) -> Result<()> {
        let inactive = || async {
            let record = self.store.read().await?.vm(id).await?;
            Result::Ok(
                record.filter(|record| record.owed == 0 && record.vm.state != VmState::Active),
            )
        };
        if inactive().await?.is_none() {
            return Ok(());
        }
        let lock = self.lock(id).await?;
        let Some(VmRecord { vm, public_key, .. }) = inactive().await? else { return Ok(()) };
        if !self.standing(id, &public_key).await?.is_accepted() {
            return Ok(());
        }
        if vm.state == VmState::Lapsed {
            return self.restore_locked(&lock, id).await;
        }
        let mut tx = self.store.write().await?;
        tx.owe_to_masters(id).await?;
        self.note(&mut tx, "key_returned", Subject::Vm(&vm), Some("it is taken off again")).await?;
        tx.commit().await?;
        self.apply_locked(&lock).await.map(drop)
    }

    async fn restore_locked(&self, lock: &IdLock<'_>, id: &VmId) -> Result<()> {
        let keys = self.look(id).await?;
        let mut tx = self.store.write().await?;
        let record = tx.vm(id).await?.ok_or_else(|| removal::unknown_vm(id))?;
        if record.vm.state == VmState::Removed {
            return Err(removal::removed(&record.vm));
        }
        check_master_can_accept(id, keys.status(&record.public_key))?;
        check_no_ban_elsewhere(&mut tx, id).await?;
        tx.set_active(id).await?;
        tx.owe_to_masters(id).await?;
        if record.vm.state != VmState::Active {
            self.start_lease(&mut tx, id).await?;
        }
        self.note(&mut tx, "restore", Subject::Vm(&record.vm), None).await?;
        tx.commit().await?;
        self.apply_locked(lock).await.map(drop)
    }

    /// Looks once more under the lock, since the VM may have rejoined meanwhile.
    async fn lapse_if_off_master(&self, id: &VmId) -> Result<()> {
        let lock = self.lock(id).await?;
        let record = self.store.read().await?.vm(id).await?;
        let Some(record) = record.filter(|record| record.owed == 0) else { return Ok(()) };
        let standing = self.standing(id, &record.public_key).await?;
        if standing.is_accepted() {
            return Ok(());
        }
        let mut tx = self.store.write().await?;
        // Another master's server may have let it rejoin since.
        if tx.vm(id).await?.is_some_and(|record| record.owed == 0) {
            self.lapse_by_master(&mut tx, id, standing).await?;
        }
        tx.commit().await?;
        self.apply_locked(&lock).await.map(drop)
    }
}
