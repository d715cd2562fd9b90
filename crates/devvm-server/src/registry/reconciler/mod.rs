//! Making this server's master match the database.
//!
//! A change to a VM is first stored, with a note that each master is owed it. `apply` then does the
//! work on the master and clears the note. It may be repeated, or killed at any point.
//!
//! Nothing here changes a VM's state. If the master will not have a key, `lifecycle` is told.

mod addresses;
mod apply;
mod drift;
mod dropped;
mod heartbeat;
mod locks;
mod master_options;
mod missing_keys;
mod pending;
mod rotation;

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use devvm_protocol::message::{Enrolment, Master};
use devvm_protocol::{MinionSettings, PublicKey, VmId};

pub(super) use self::apply::Applied;
pub use self::drift::Drift;
pub(super) use self::heartbeat::other_running_masters;
pub use self::heartbeat::{BEAT_EVERY, MasterStatus};
pub(super) use self::locks::IdLock;
pub use self::missing_keys::MissingKeys;
pub use self::rotation::Rotating;

use self::addresses::Addresses;
use self::heartbeat::Heartbeat;
use self::locks::IdLocks;
use super::policy::Policy;
use super::{Refusal, Result};
use crate::blocking::blocking;
use crate::clock::Clock;
use crate::folder::Folder;
use crate::salt::{self, Backend, KeyStatus, Keys, Survey};
use crate::settings;
use crate::store::{Store, VmRecord};

pub struct Reconciler {
    pub addresses: Addresses,
    pub heartbeat: Heartbeat,
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    folder: Folder,
    backend: RwLock<Arc<dyn Backend>>,
    locks: IdLocks,
    /// The active VMs that have rejoined since the last look for drift, and found their keys gone.
    found_missing: Mutex<BTreeSet<VmId>>,
}

impl Reconciler {
    pub(super) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        folder: &Folder,
        backend: Arc<dyn Backend>,
    ) -> Self {
        Self {
            addresses: Addresses::new(policy),
            heartbeat: Heartbeat::new(store, policy, clock, folder),
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            folder: folder.clone(),
            backend: RwLock::new(backend),
            locks: IdLocks::new(folder.locks()),
            found_missing: Mutex::default(),
        }
    }

    /// What a minion needs to know of the master. Fails if the master could not take a key.
    pub async fn master(&self) -> Result<Master> {
        let (master, _) = self.master_with_settings().await?;
        Ok(master)
    }

    pub(super) async fn master_with_settings(&self) -> Result<(Master, Option<MinionSettings>)> {
        let settings = self.policy.settings();
        let info = self.on_master(|master| master.check()).await?;
        let minion_settings = info.minion_settings();
        let master = Master {
            addresses: self.addresses.current().await?,
            port: settings.salt.ret_port,
            publish_port: settings.salt.publish_port,
            public_key: Some(info.public_key),
        };
        Ok((master, minion_settings))
    }

    /// Keeps the old way to the master if the new one could not take a key.
    pub(super) async fn replace_backend(&self, salt: &settings::Salt) -> devvm_local::Result<()> {
        let salt = salt.clone();
        let folder = self.folder.clone();
        let backend = blocking(move || {
            let backend = salt::open(&salt, &folder)?;
            backend.check()?;
            Ok(backend)
        })
        .await?;
        *self.backend.write().unwrap_or_else(PoisonError::into_inner) = backend;
        Ok(())
    }

    /// A VM, with what the master holds under its id at this moment.
    pub(super) async fn describe(&self, record: VmRecord) -> Result<Enrolment> {
        let VmRecord { vm, public_key, .. } = record;
        let (master, minion_settings) = self.master_with_settings().await?;
        let key = self.key_status(&vm.id, &public_key).await?.into();
        let lease_seconds = self.policy.group(&vm.group)?.lease.seconds();
        Ok(Enrolment {
            vm,
            master,
            key,
            lease_seconds,
            minion_settings,
        })
    }

    /// Take it before the database's write lock, and hold only one at a time.
    pub(super) async fn lock(&self, id: &VmId) -> Result<IdLock<'_>> {
        self.lock_all(std::slice::from_ref(id)).await
    }

    /// The same for one of `batches`.
    pub(super) async fn lock_all(&self, batch: &[VmId]) -> Result<IdLock<'_>> {
        self.locks.take(batch).await
    }

    /// Splits `ids` into batches that each share a lock, and are soon done.
    pub(super) fn batches(&self, ids: &[VmId]) -> Vec<Vec<VmId>> {
        locks::batches(ids, self.backend().batch_size())
    }

    /// What the master holds under each of the lock's ids, in their order.
    pub(super) async fn keys_of_all(&self, lock: &IdLock<'_>) -> Result<Vec<Keys>> {
        let ids = lock.ids().to_vec();
        self.on_master(move |master| ids.iter().map(|id| master.look(id)).collect())
            .await
    }

    pub(super) async fn keys(&self, id: &VmId) -> Result<Keys> {
        let id = id.clone();
        self.on_master(move |master| master.look(&id)).await
    }

    pub(super) async fn key_status(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        Ok(self.keys(id).await?.status(key))
    }

    pub(super) async fn pending(&self) -> Result<HashSet<VmId>> {
        self.on_master(|master| master.pending()).await
    }

    pub(super) async fn survey(&self) -> Result<Survey> {
        self.on_master(|master| master.survey()).await
    }

    /// Runs work on the master off the runtime's threads.
    async fn on_master<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Backend) -> devvm_local::Result<T> + Send + 'static,
    ) -> Result<T> {
        let backend = self.backend();
        blocking(move || work(&*backend))
            .await
            .map_err(Refusal::key_store)
    }

    fn backend(&self) -> Arc<dyn Backend> {
        self.backend
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}
