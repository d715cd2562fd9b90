//! Writing and removing one VM's key and pillar. Enrolment, removal and recovery all come through
//! here.

use devvm_protocol::PublicKey;
use devvm_protocol::message::{Vm, VmState};

use super::{IdLock, Reconciler};
use crate::registry::Result;
use crate::salt::{Facts, KeyStatus};
use crate::store::VmRecord;

pub(in crate::registry) enum Applied {
    /// The master now matches the VM in this state.
    Matches(Box<Vm>),
    /// The VM is active, and the master will not accept its key.
    KeyRefused(KeyStatus),
    /// The VM changed meanwhile, and that change is still owed.
    Outdated,
    NoSuchVm,
}

impl Reconciler {
    pub(in crate::registry) async fn apply(&self, lock: &IdLock<'_>) -> Result<Applied> {
        let Some(record) = self.store.read().await?.vm(lock.id()).await? else {
            return Ok(Applied::NoSuchVm);
        };
        if !record.is_owed() {
            return Ok(Applied::Matches(record.vm.into()));
        }
        if let Some(former) = &record.former_key
            && *former != record.public_key
            && self.key_status(lock.id(), former).await?.is_accepted()
        {
            self.withdraw(lock, &record, former).await?;
        }
        match record.vm.state {
            VmState::Active => self.apply_active(lock, record).await,
            _ => self.apply_inactive(lock, record).await,
        }
    }

    pub(in crate::registry) async fn write_pillar(&self, lock: &IdLock<'_>, vm: &Vm) -> Result<()> {
        if !self.policy.settings().salt.gives_pillar() {
            return Ok(());
        }
        let id = lock.id().clone();
        let facts = Facts::of(vm);
        self.on_master(move |master| master.write_pillar(&id, &facts))
            .await
    }

    /// A minion whose key is off the master keeps trying to sign in, and the master files its key
    /// as pending each time. On Salt 3008, that file would shut it out even after its key is back.
    pub async fn sweep_pending(&self) -> Result<()> {
        for id in self.pending().await? {
            let lock = self.lock(&id).await?;
            let Some(record) = self.store.read().await?.vm(&id).await? else {
                continue;
            };
            let is_active = record.vm.state == VmState::Active;
            let is_shadowed =
                self.key_status(&id, &record.public_key).await? == KeyStatus::Shadowed;
            // An inactive VM's key that is shadowed was accepted by hand, which is left to `drift`.
            if is_active && is_shadowed {
                self.accept(&lock, &record.public_key).await?;
            } else if !is_active && !is_shadowed {
                self.withdraw(&lock, &record, &record.public_key).await?;
            }
        }
        Ok(())
    }

    async fn apply_active(&self, lock: &IdLock<'_>, record: VmRecord) -> Result<Applied> {
        // The pillar first, so that the minion never signs in without it.
        self.write_pillar(lock, &record.vm).await?;
        let status = self.accept(lock, &record.public_key).await?;
        if status != KeyStatus::Accepted {
            return Ok(Applied::KeyRefused(status));
        }
        let mut writer = self.store.write().await?;
        let is_current = writer.mark_applied(lock.id(), record.owed).await?;
        writer.commit().await?;
        if !is_current {
            return Ok(Applied::Outdated);
        }
        tracing::info!(id = %lock.id(), "key accepted");
        Ok(Applied::Matches(record.vm.into()))
    }

    async fn apply_inactive(&self, lock: &IdLock<'_>, record: VmRecord) -> Result<Applied> {
        self.withdraw(lock, &record, &record.public_key).await?;
        let mut writer = self.store.write().await?;
        writer.add_to_rotation_backlog(self.clock.now()).await?;
        writer.mark_applied(lock.id(), record.owed).await?;
        writer.commit().await?;
        tracing::info!(id = %lock.id(), cause = record.vm.cause, "key removed");
        Ok(Applied::Matches(record.vm.into()))
    }

    async fn accept(&self, lock: &IdLock<'_>, key: &PublicKey) -> Result<KeyStatus> {
        let id = lock.id().clone();
        let key = key.clone();
        self.on_master(move |master| master.accept(&id, &key)).await
    }

    /// Takes a key off the master, with what the master has cached of its minion.
    async fn withdraw(&self, lock: &IdLock<'_>, record: &VmRecord, key: &PublicKey) -> Result<()> {
        let id = lock.id().clone();
        let key = key.clone();
        let for_good = record.is_removed_for_good();
        self.on_master(move |master| master.withdraw(&id, &key, for_good))
            .await
    }
}
