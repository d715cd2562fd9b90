//! The parts of the server, wired together over one folder and one database.

use std::sync::Arc;

use crate::admin::AdminServices;
use crate::audit::AuditTrail;
use crate::blocking::blocking;
use crate::ca::{Authorities, Ca, CaRotation, LiveAuthorities};
use crate::clock::Clock;
use crate::fleet::Fleet;
use crate::identity::IdentityServices;
use crate::masters::{Reconciler, other_running_masters};
use crate::model::{Operator, Policy, Result};
use crate::salt;
use crate::settings::{Folder, RegistryLock, Settings};
use crate::store::Store;
use crate::vms::{VmServices, end_vms_of_ended_credentials};

pub struct Registry {
    pub identity: Arc<IdentityServices>,
    pub ca_rotation: CaRotation,
    pub reconciler: Arc<Reconciler>,
    pub vms: VmServices,
    pub fleet: Arc<Fleet>,
    pub admin: AdminServices,
    pub audit: AuditTrail,
    pub clock: Clock,
    pub(super) folder: Folder,
    pub(super) lock: RegistryLock,
    pub(super) policy: Policy,
    authorities: LiveAuthorities,
    pub(super) store: Arc<Store>,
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
        registry.ca_rotation.catch_up().await?;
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
        let authorities = LiveAuthorities::new(Authorities::only(Ca::read(&folder)?));
        let store = Arc::new(store);
        let policy = Policy::new(settings);
        let audit = AuditTrail::new(&store, &clock);
        let ca_rotation = CaRotation::new(&store, &policy, &authorities, &clock, &folder);
        let identity = Arc::new(IdentityServices::new(&store, &policy, &authorities, &clock));
        let reconciler = Arc::new(Reconciler::new(&store, &policy, &clock, &folder, backend));
        let vms = VmServices::new(&store, &policy, &clock, &identity, &reconciler);
        let fleet = Arc::new(Fleet::new(&store, &policy, &clock, &identity, &reconciler));
        let admin = AdminServices {
            policy: policy.clone(),
            clock: clock.clone(),
            identity: identity.clone(),
            reconciler: reconciler.clone(),
            endings: vms.endings.clone(),
            fleet: fleet.clone(),
        };
        Ok(Self {
            admin,
            identity,
            ca_rotation,
            reconciler,
            vms,
            fleet,
            authorities,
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
        other_running_masters(&self.store, &self.settings(), self.clock.now()).await
    }

    pub async fn end_vms_of_ended_credentials(&self) -> Result<()> {
        end_vms_of_ended_credentials(&self.store, &self.settings()).await
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn authorities(&self) -> Arc<Authorities> {
        self.authorities.get()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.policy.settings()
    }

    /// Refuses settings that would strand active VMs, or by which the master could not take a key.
    /// Otherwise the master is reached by them from now on.
    pub async fn check_settings(&self, settings: &Settings) -> devvm_local::Result<()> {
        self.fleet.check_strands_nobody(settings).await?;
        self.reconciler.replace_backend(&settings.salt).await
    }

    /// For settings that have passed `check_settings`, here or in the running server.
    pub fn adopt(&self, settings: Settings) {
        self.policy.replace_settings(settings);
    }
}
