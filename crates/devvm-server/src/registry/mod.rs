//! The rules. The database holds the state that the master is to be in.
//!
//! There are five parts, each in a folder. They use only those above them in this list:
//!
//! - `access` decides who may do what. It turns credentials into proof values.
//! - `succession` replaces the CA, and keeps what the server announces to its clients.
//! - `reconciler` makes the master match the database. It never changes a VM's state.
//! - `lifecycle` takes a VM from enrolment to removal. Its methods demand a proof value.
//! - `reports` answers questions.
//!
//! `recovery` stands apart. It restores a backup, while no registry is being served.

pub mod access;
mod action;
mod actor;
mod audit;
mod copy;
mod lease_clock;
pub mod lifecycle;
mod policy;
pub mod reconciler;
pub mod recovery;
mod refusal;
pub mod reports;
mod sealing;
pub mod succession;
mod trim;

use std::sync::Arc;

pub use self::actor::Actor;
pub use self::audit::AuditTrail;
pub use self::refusal::{Refusal, Result};

use self::access::{Access, Operator};
use self::lifecycle::Lifecycle;
use self::policy::Policy;
use self::reconciler::Reconciler;
use self::reports::Reports;
use self::succession::Succession;
use crate::authority::{Authorities, Ca};
use crate::blocking::blocking;
use crate::clock::Clock;
use crate::folder::{Folder, RegistryLock};
use crate::salt;
use crate::settings::Settings;
use crate::store::Store;

pub struct Registry {
    pub access: Arc<Access>,
    pub succession: Succession,
    pub reconciler: Arc<Reconciler>,
    pub lifecycle: Lifecycle,
    pub reports: Arc<Reports>,
    pub audit: AuditTrail,
    clock: Clock,
    folder: Folder,
    lock: RegistryLock,
    policy: Policy,
    store: Arc<Store>,
}

impl Registry {
    pub async fn open(folder: &Folder, clock: Clock) -> devvm_local::Result<Self> {
        let path = folder.clone();
        let (lock, settings) = blocking(move || {
            Settings::check_exists(&path)?;
            // First, since a move changes the settings.
            Ok((path.share_registry()?, Settings::load(&path)?))
        })
        .await?;
        let store = Store::open(&settings.database, settings.salt.name.as_str()).await?;
        let folder = folder.clone();
        let registry =
            blocking(move || Self::assemble(folder, lock, settings, store, clock)).await?;
        registry.succession.catch_up().await?;
        Ok(registry)
    }

    /// For the commands of `devvm-server`. Whoever can read the folder has the CA's key and the
    /// database's password, and so is the operator.
    pub async fn open_as_operator(
        folder: &Folder,
        clock: Clock,
    ) -> devvm_local::Result<(Self, Operator)> {
        Ok((
            Self::open(folder, clock).await?,
            Operator::at_the_command_line(),
        ))
    }

    fn assemble(
        folder: Folder,
        lock: RegistryLock,
        settings: Settings,
        store: Store,
        clock: Clock,
    ) -> devvm_local::Result<Self> {
        let backend = salt::open(&settings.salt, &folder)?;
        let authorities = Authorities::only(Ca::read(&folder)?);

        let store = Arc::new(store);
        let policy = Policy::new(settings, authorities);
        let audit = AuditTrail::new(&store, &clock);
        let access = Arc::new(Access::new(&store, &policy, &clock));
        let succession = Succession::new(&store, &policy, &clock, &folder);
        let reconciler = Arc::new(Reconciler::new(&store, &policy, &clock, &folder, backend));
        let lifecycle = Lifecycle::new(&store, &policy, &clock, &access, &reconciler);
        let reports = Arc::new(Reports::new(&store, &policy, &clock, &access, &reconciler));
        Ok(Self {
            access,
            succession,
            reconciler,
            lifecycle,
            reports,
            audit,
            clock,
            folder,
            lock,
            policy,
            store,
        })
    }

    pub async fn close(&self) {
        self.store.close().await;
        self.lock.release();
    }

    /// Fails if the database is damaged, or holds nothing. This reads all of it.
    pub async fn check_is_whole(&self) -> devvm_local::Result<()> {
        self.store.check_is_whole().await
    }

    pub async fn other_running_masters(&self) -> Result<Vec<String>> {
        reconciler::other_running_masters(&self.store, &self.settings(), self.clock.now()).await
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn authorities(&self) -> Arc<Authorities> {
        self.policy.authorities()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.policy.settings()
    }

    /// Refuses settings that would strand active VMs, or by which the master could not take a key.
    /// Otherwise the master is reached by them from now on.
    pub async fn check_settings(&self, settings: &Settings) -> devvm_local::Result<()> {
        self.lifecycle.check_strands_nobody(settings).await?;
        self.reconciler.replace_backend(&settings.salt).await
    }

    /// For settings that have passed `check_settings`, here or in the running server.
    pub fn adopt(&self, settings: Settings) {
        self.policy.replace_settings(settings);
    }
}
