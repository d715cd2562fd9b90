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

use devvm_local::file;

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
use crate::folder::{Folder, still_in_use};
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
    policy: Policy,
    store: Arc<Store>,
}

impl Registry {
    pub async fn open(folder: &Folder, clock: Clock) -> devvm_local::Result<Self> {
        let path = folder.clone();
        let settings = blocking(move || Settings::load(&path)).await?;
        let store = Store::open(&settings.database, settings.salt.name.as_str()).await?;
        let folder = folder.clone();
        let registry = blocking(move || Self::assemble(folder, settings, store, clock)).await?;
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
        settings: Settings,
        store: Store,
        clock: Clock,
    ) -> devvm_local::Result<Self> {
        file::make_folder(&folder.locks(), 0o755)?;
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
            policy,
            store,
        })
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    /// Fails if the database is damaged, or holds nothing. This reads all of it.
    pub async fn check_is_whole(&self) -> devvm_local::Result<()> {
        self.store.check_is_whole().await
    }

    /// The other masters whose servers run, by their heartbeats.
    pub async fn other_running_masters(&self) -> Result<Vec<String>> {
        let settings = self.settings();
        if !settings.database.is_shared() {
            return Ok(Vec::new());
        }
        let mut reader = self.store.read().await?;
        let mut masters = self.reconciler.heartbeat.masters(&mut reader).await?;
        masters.retain(|status| status.served && status.master.name != settings.salt.name.as_str());
        Ok(masters
            .into_iter()
            .map(|status| status.master.name)
            .collect())
    }

    pub async fn check_no_other_server_runs(&self) -> devvm_local::Result<()> {
        match self.other_running_masters().await?.first() {
            Some(name) => Err(still_in_use().cause(format_args!("that of the master {name} runs"))),
            None => Ok(()),
        }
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

    /// For a command that has just changed the groups in server.toml. The master is not asked.
    pub fn adopt_groups(&self, settings: Settings) {
        self.policy.replace_settings(settings);
    }

    /// Refuses settings that would strand active VMs, or by which the master could not take a key.
    pub async fn replace_settings(&self, settings: Settings) -> devvm_local::Result<()> {
        self.lifecycle.check_strands_nobody(&settings).await?;
        self.reconciler.replace_backend(&settings.salt).await?;
        self.policy.replace_settings(settings);
        Ok(())
    }
}
