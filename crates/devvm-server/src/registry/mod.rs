//! The rules: who may do what to which VM. The database is the desired state, and `apply` makes the
//! master match it.

mod apply;
pub mod audit;
mod authenticate;
mod checkup;
mod drift;
mod enrol;
mod fleet;
mod hook;
mod iam;
mod import;
mod leases;
mod logins;
mod machines;
mod masters;
mod peers;
mod quota;
mod refusal;
mod removal;
mod service_keys;
#[cfg(test)]
mod tests;
mod upkeep;
mod viewers;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_protocol::aws::Sts;
use devvm_protocol::message::{Enrolment, Membership, Vm};
use devvm_protocol::{Code, Digest, GroupName, VmId};

pub use authenticate::{Admission, EnrolledVm, KeyHolder, Owner};
pub use drift::Drift;
pub use fleet::{Day, Fleet, Story};
pub use peers::REPORT_EVERY;
pub use refusal::{Refusal, Result};
pub use viewers::{SESSION_LIFE, Viewer, not_signed_in};

use crate::authority;
use crate::blocking::blocking;
use crate::challenge::Challenges;
use crate::clock::Clock;
use crate::folder::Folder;
use crate::salt::{self, Backend};
use crate::settings::{Database, Group, Settings};
use crate::store::{Store, VmRecord};

const HEALTH_LIMIT: Duration = Duration::from_secs(8);

pub struct Registry {
    folder: Folder,
    /// The settings, and the way to the master that they describe.
    current: RwLock<(Arc<Settings>, Arc<dyn Backend>)>,
    /// The pin of the server's CA.
    server_id: Digest,
    store: Store,
    clock: Clock,
    turns: [tokio::sync::Mutex<()>; 16],
    known_masters: tokio::sync::Mutex<masters::Known>,
    /// Whether the last regular write failed.
    cannot_write: AtomicBool,
    challenges: Challenges,
    sts: Sts,
    sts_turns: tokio::sync::Semaphore,
}

impl Registry {
    pub async fn open(folder: &Folder, clock: Clock) -> devvm_local::Result<Self> {
        let settings = Settings::load(folder)?;
        let store = Store::open(&settings.database, settings.salt.name.as_str()).await?;
        file::make_folder(&folder.locks(), 0o755)?;
        let master = salt::open(&settings.salt)?;
        let current = RwLock::new((settings.into(), master));
        let server_id = authority::pin(folder)?;
        Ok(Self {
            folder: folder.clone(),
            current,
            server_id,
            store,
            clock,
            turns: Default::default(),
            known_masters: Default::default(),
            challenges: Challenges::new(&authority::secret(folder)?),
            cannot_write: false.into(),
            sts: Sts::default(),
            sts_turns: tokio::sync::Semaphore::new(iam::CHECKS_AT_ONCE),
        })
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// Refuses settings by which the master could not take a key.
    pub async fn replace_settings(&self, settings: Settings) -> devvm_local::Result<()> {
        let master = salt::open(&settings.salt)?;
        let master = blocking(move || master.check().map(|_| master)).await?;
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = (settings.into(), master);
        Ok(())
    }

    /// Whether removed minions can be cut off at all. Fails if that is stuck.
    pub async fn check_rotation(&self) -> devvm_local::Result<bool> {
        let master = self.backend();
        blocking(move || master.check_rotation()).await
    }

    fn backend(&self) -> Arc<dyn Backend> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).1.clone()
    }

    pub fn server_id(&self) -> Digest {
        self.server_id
    }

    pub fn now(&self) -> jiff::Timestamp {
        self.clock.now()
    }

    pub fn membership(&self, group: &GroupName) -> Result<Membership> {
        let prefix = self.group(group)?.prefix;
        Ok(Membership { server_id: self.server_id, group: group.clone(), prefix })
    }

    /// Whether a VM could enrol now.
    pub async fn health(&self) -> Result<()> {
        // SQLite would go on writing to a file that has been deleted.
        if let Database::Sqlite(path) = &self.settings().database {
            path.metadata().map_err(crate::store::Error::Unreachable)?;
        }
        if self.cannot_write.load(Ordering::Relaxed) {
            self.report_in().await?;
        }
        self.store.read().await?.rotation_backlog().await?;
        self.master().await.map(drop)
    }

    /// The same, for a monitor, which must hear of a database or disk that hangs.
    pub async fn timely_health(self: Arc<Self>) -> Result<()> {
        let check = tokio::spawn(async move { self.health().await });
        let outcome =
            tokio::time::timeout(HEALTH_LIMIT, check).await.ok().and_then(|ended| ended.ok());
        outcome.unwrap_or_else(|| {
            let detail =
                format!("the database or the master did not answer within {HEALTH_LIMIT:?}");
            Err(Refusal::new(Code::DatabaseFailed, detail, "check both"))
        })
    }

    /// Copies the registry as of one moment into an empty database, whole or not at all.
    pub async fn copy_into(&self, database: &Database) -> devvm_local::Result<()> {
        if let Database::Sqlite(path) = database {
            Draft::new(path, file::PRIVATE).create("")?;
        }
        let target = Store::open(database, self.settings().salt.name.as_str()).await?;
        let copy = async {
            let mut tx = target.write().await?;
            if !tx.is_empty().await? {
                let detail = format!("{database} holds a registry already");
                return Err(Refusal::new(
                    Code::InvalidRequest,
                    detail,
                    "give an empty database; if a move was cut short, empty this one and repeat it",
                ));
            }
            self.store.snapshot().await?.copy_into(&mut tx).await?;
            tx.forget_locations().await?;
            tx.save_heartbeat(&self.place(), false, self.now()).await?;
            Ok(tx.commit().await?)
        };
        let copied = copy.await;
        target.close().await;
        Ok(copied?)
    }

    pub async fn vms_of(&self, owner: &Owner) -> Result<Vec<Vm>> {
        Ok(self.store.read().await?.vms_of_login(&owner.login().id).await?)
    }

    pub async fn all_vms(&self, group: Option<&GroupName>, removed_too: bool) -> Result<Vec<Vm>> {
        self.unless_mistyped(group, self.store.read().await?.vms(group, removed_too).await?)
    }

    /// A group that server.toml no longer has may still have rows. One with neither is a slip.
    fn unless_mistyped<T>(&self, group: Option<&GroupName>, rows: Vec<T>) -> Result<Vec<T>> {
        group.filter(|_| rows.is_empty()).map(|name| self.group(name)).transpose()?;
        Ok(rows)
    }

    pub async fn own_enrolment(&self, owner: &Owner, id: &VmId) -> Result<Enrolment> {
        let record =
            self.store.read().await?.vm(id).await?.ok_or_else(|| removal::unknown_vm(id))?;
        owner.check_owns(&record)?;
        self.describe(record).await
    }

    /// Refuses a VM that could not renew, as that is what its guest needs to know.
    pub async fn enrolment(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        self.check_sponsor(&mut self.store.read().await?, guest.record()).await?;
        self.describe(guest.record().clone()).await
    }

    async fn describe(&self, VmRecord { vm, public_key, .. }: VmRecord) -> Result<Enrolment> {
        let master = self.master().await?;
        let key = self.standing(&vm.id, &public_key).await?.into();
        Ok(Enrolment { lease_seconds: self.group(&vm.group)?.lease.seconds(), vm, master, key })
    }

    fn group(&self, name: &GroupName) -> Result<Group> {
        let settings = self.settings();
        settings.groups.get(name).cloned().ok_or_else(|| {
            let names = settings.groups.keys().map(GroupName::as_str);
            let hint = match devvm_protocol::closest(name.as_str(), names) {
                Some(close) => format!("did you mean {close}? If not, the operator can add"),
                None => "the operator can add".to_owned(),
            };
            Refusal::new(
                Code::UnknownGroup,
                format_args!("this server has no group {name}"),
                format_args!(
                    "{hint} [groups.{name}] and its `prefix` to server.toml, and send SIGHUP"
                ),
            )
        })
    }

    /// Runs work on the master off the async threads.
    async fn on_master<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Backend) -> devvm_local::Result<T> + Send + 'static,
    ) -> Result<T> {
        let master = self.backend();
        blocking(move || work(&*master)).await.map_err(Refusal::key_store)
    }
}
