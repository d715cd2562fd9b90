//! The one step that makes the master match a record. Enrolment, removal and recovery all take it,
//! and it may be repeated or killed at any point.

use std::fs::File;

use devvm_local::file;
use devvm_protocol::message::{BANNED, Vm, VmState};
use devvm_protocol::{PublicKey, VmId};

use tokio::sync::MutexGuard;

use super::{Refusal, Registry, Result};
use crate::blocking::blocking;
use crate::salt::{Facts, KeyStatus, Keys};
use crate::store::{Cause, KeyProblem, VmRecord, Writer};

/// The sole right to touch one id's files on the master. It is a file lock, because the operator's
/// commands run in other processes than the server.
pub(super) struct IdLock<'a> {
    id: VmId,
    _file: File,
    _turn: MutexGuard<'a, ()>,
}

impl Registry {
    pub(super) async fn apply(&self, id: &VmId) -> Result<()> {
        self.apply_locked(&self.lock(id).await?).await.map(drop)
    }

    /// Returns the VM in the state that the master now matches.
    pub(super) async fn apply_locked(&self, lock: &IdLock<'_>) -> Result<Option<Vm>> {
        let Some(record) = self.store.read().await?.vm(&lock.id).await? else { return Ok(None) };
        if !record.is_owed() {
            return Ok(Some(record.vm));
        }
        let for_good = record.is_removed_for_good();
        let VmRecord { vm, public_key, former_key, owed, .. } = record;
        if let Some(former) = former_key.filter(|former| *former != public_key)
            && self.standing(&vm.id, &former).await?.is_accepted()
        {
            self.withdraw(lock, for_good, former).await?;
        }
        let id = vm.id.clone();
        if vm.state != VmState::Active {
            self.withdraw(lock, for_good, public_key).await?;
            let mut tx = self.store.write().await?;
            tx.add_to_rotation_backlog(self.clock.now()).await?;
            tx.mark_applied(&id, owed).await?;
            tx.commit().await?;
            tracing::info!(id = %id, cause = vm.cause, "key removed");
            return Ok(Some(vm));
        }

        // First, so that the minion never signs in without it.
        self.write_pillar(lock, &vm).await?;
        let standing = self.on_master(move |master| master.accept(&id, &public_key)).await?;
        if standing != KeyStatus::Accepted {
            let mut tx = self.store.write().await?;
            self.lapse_by_master(&mut tx, &vm.id, standing).await?;
            tx.commit().await?;
        } else if self.store.mark_applied(&vm.id, owed).await? {
            tracing::info!(id = %vm.id, "key accepted");
            return Ok(Some(vm));
        }
        Ok(self.store.read().await?.vm(&vm.id).await?.map(|record| record.vm))
    }

    /// Takes a key off the master, with what the master has cached of its minion.
    pub(super) async fn withdraw(
        &self,
        lock: &IdLock<'_>,
        for_good: bool,
        key: PublicKey,
    ) -> Result<()> {
        let id = lock.id.clone();
        self.on_master(move |master| master.withdraw(&id, &key, for_good)).await
    }

    pub(super) async fn write_pillar(&self, _: &IdLock<'_>, vm: &Vm) -> Result<()> {
        if !self.settings().salt.gives_pillar() {
            return Ok(());
        }
        let (id, facts) = (vm.id.clone(), Facts::of(vm));
        self.on_master(move |master| master.write_pillar(&id, &facts)).await
    }

    pub(super) async fn look(&self, id: &VmId) -> Result<Keys> {
        let id = id.clone();
        self.on_master(move |master| master.look(&id)).await
    }

    pub(super) async fn standing(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        Ok(self.look(id).await?.status(key))
    }

    /// Ids share 16 locks by their last digit, so hold only one at a time.
    pub(super) async fn lock(&self, id: &VmId) -> Result<IdLock<'_>> {
        let digit = &id.as_str()[id.as_str().len() - 1..];
        // Waiting here first keeps a burst from filling every blocking thread with waiters.
        let turn = self.turns[usize::from_str_radix(digit, 16).unwrap_or_default()].lock().await;
        let path = self.folder.locks().join(digit);
        let file = blocking(move || file::lock(&path)).await.map_err(Refusal::key_store)?;
        Ok(IdLock { id: id.clone(), _file: file, _turn: turn })
    }

    /// For a VM that this master does not accept. A ban is noted, for other masters' servers to see.
    pub(super) async fn lapse_by_master(
        &self,
        tx: &mut Writer,
        id: &VmId,
        standing: KeyStatus,
    ) -> Result<()> {
        let cause = match standing {
            KeyStatus::Rejected => tx
                .set_key_problem(id, Some(KeyProblem::Banned))
                .await
                .map(|()| Cause::Banned.worded(BANNED))?,
            KeyStatus::AnotherIsAccepted => {
                Cause::KeyReplaced.worded("the master accepts another key under its id")
            }
            _ => Cause::KeyDeleted.worded("its key was deleted on the master"),
        };
        self.mark_lapsed(tx, id, &cause).await
    }
}
