//! The way to this server's master, and the questions that others ask of it.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use devvm_protocol::message::{Enrolment, Master};
use devvm_protocol::{MinionSettings, PublicKey, VmId};

use super::addresses::Addresses;
use super::heartbeat::Heartbeat;
use super::locks::{self, IdLock, IdLocks};
use crate::blocking::blocking;
use crate::clock::Clock;
use crate::model::{Policy, Refusal, Result, VmRecord};
use crate::salt::{self, Backend, KeyFiles, KeyListing, KeyStatus};
use crate::settings::{self, Folder};
use crate::store::Store;

pub struct Reconciler {
    pub addresses: Addresses,
    pub heartbeat: Heartbeat,
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) folder: Folder,
    pub(super) backend: RwLock<Arc<dyn Backend>>,
    pub(super) locks: IdLocks,
    /// The active VMs that have rejoined since the last scan for drift, and found their keys gone.
    pub(super) found_missing: Mutex<BTreeSet<VmId>>,
}

impl Reconciler {
    pub(crate) fn new(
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

    pub(crate) async fn master_with_settings(&self) -> Result<(Master, Option<MinionSettings>)> {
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
    pub(crate) async fn replace_backend(&self, salt: &settings::Salt) -> devvm_local::Result<()> {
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
    pub(crate) async fn describe(&self, record: VmRecord) -> Result<Enrolment> {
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

    /// Take an id's lock before the database's write lock, and hold only one at a time.
    pub(crate) async fn lock(&self, id: &VmId) -> Result<IdLock<'_>> {
        self.lock_all(std::slice::from_ref(id)).await
    }

    /// The same for one of `batches`.
    pub(crate) async fn lock_all(&self, batch: &[VmId]) -> Result<IdLock<'_>> {
        self.locks.take(batch).await
    }

    /// Splits `ids` into batches that each share a lock, and are soon done.
    pub(crate) fn batches(&self, ids: &[VmId]) -> Vec<Vec<VmId>> {
        locks::batches(ids, self.backend().batch_size())
    }

    /// What the master holds under each of the lock's ids, in their order.
    pub(crate) async fn keys_of_all(&self, lock: &IdLock<'_>) -> Result<Vec<KeyFiles>> {
        let ids = lock.ids().to_vec();
        self.on_master(move |master| ids.iter().map(|id| master.key_files(id)).collect())
            .await
    }

    pub(crate) async fn keys(&self, id: &VmId) -> Result<KeyFiles> {
        let id = id.clone();
        self.on_master(move |master| master.key_files(&id)).await
    }

    pub(crate) async fn key_status(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        Ok(self.keys(id).await?.status(key))
    }

    pub(crate) async fn pending(&self) -> Result<HashSet<VmId>> {
        self.on_master(|master| master.pending()).await
    }

    pub(crate) async fn list_keys(&self) -> Result<KeyListing> {
        self.on_master(|master| master.list_keys()).await
    }

    /// Runs work on the master off the runtime's threads.
    pub(super) async fn on_master<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Backend) -> devvm_local::Result<T> + Send + 'static,
    ) -> Result<T> {
        let backend = self.backend();
        blocking(move || work(&*backend))
            .await
            .map_err(Refusal::key_store)
    }

    pub(super) fn backend(&self) -> Arc<dyn Backend> {
        self.backend
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}
