//! The rules: who may do what to which VM. The database is the desired state, and `apply` makes the
//! master match it.

mod apply;
mod authenticate;
mod enrol;
mod logins;
mod machines;
mod refusal;
mod removal;
mod service_keys;
#[cfg(test)]
mod tests;
mod upkeep;

use std::sync::Arc;

use devvm_local::file;
use devvm_protocol::message::{Master, Membership, Vm};
use devvm_protocol::{Code, Digest, GroupName};

pub use authenticate::{Admission, EnrolledVm, KeyHolder, Owner};
pub use refusal::{Refusal, Result};

use crate::authority;
use crate::clock::Clock;
use crate::folder::Folder;
use crate::salt::{Cache, KeyStore};
use crate::settings::{Group, Settings};
use crate::store::Store;

pub struct Registry {
    folder: Folder,
    settings: Arc<Settings>,
    /// The pin of the server's CA.
    server_id: Digest,
    store: Store,
    clock: Clock,
}

/// The Salt master, as the settings describe it.
struct SaltMaster {
    keys: KeyStore,
    cache: Option<Cache>,
}

impl Registry {
    pub async fn open(folder: &Folder, clock: Clock) -> devvm_local::Result<Self> {
        let settings = Settings::load(folder)?;
        let store = Store::open(&settings.database.0).await?;
        file::make_folder(&folder.locks(), 0o755)?;
        let server_id = authority::pin(folder)?;
        Ok(Self { folder: folder.clone(), settings: settings.into(), server_id, store, clock })
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.clone()
    }

    pub fn membership(&self, group: &GroupName) -> Result<Membership> {
        let prefix = self.group(group)?.prefix;
        Ok(Membership { server_id: self.server_id, group: group.clone(), prefix })
    }

    /// Whether a VM could enrol now.
    pub async fn health(&self) -> Result<()> {
        self.store.read().await?.rotation_debt().await?;
        self.master().await.map(drop)
    }

    pub async fn vms_of(&self, owner: &Owner) -> Result<Vec<Vm>> {
        Ok(self.store.read().await?.vms_of_login(&owner.login().id).await?)
    }

    pub async fn all_vms(&self, group: Option<&GroupName>, removed_too: bool) -> Result<Vec<Vm>> {
        Ok(self.store.read().await?.vms(group, removed_too).await?)
    }

    fn group(&self, name: &GroupName) -> Result<Group> {
        let settings = self.settings();
        settings.groups.get(name).cloned().ok_or_else(|| {
            let names = settings.groups.keys().map(GroupName::as_str);
            let hint = match devvm_local::settings::closest(name.as_str(), names) {
                Some(close) => format!("did you mean {close}? If not, the operator can add"),
                None => "the operator can add".to_owned(),
            };
            Refusal::new(
                Code::UnknownGroup,
                format_args!("this server has no group {name}"),
                format_args!("{hint} [groups.{name}] and its `prefix` to server.toml"),
            )
        })
    }

    /// What a minion needs to know of the master. Fails if the master could not take a key.
    async fn master(&self) -> Result<Master> {
        let salt = &self.settings().salt;
        Ok(Master {
            addresses: salt.masters.clone(),
            port: salt.ret_port,
            publish_port: salt.publish_port,
            public_key: self.on_master(|master| master.keys.check()).await?,
        })
    }

    /// Runs file work on the master off the async threads.
    async fn on_master<T: Send + 'static>(
        &self,
        work: impl FnOnce(&SaltMaster) -> devvm_local::Result<T> + Send + 'static,
    ) -> Result<T> {
        let salt = &self.settings().salt;
        let master = SaltMaster { keys: KeyStore::new(salt), cache: Cache::new(salt) };
        blocking(move || work(&master)).await.map_err(Refusal::key_store)
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> devvm_local::Result<T> + Send + 'static,
) -> devvm_local::Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(devvm_local::Failure::new)?
}
