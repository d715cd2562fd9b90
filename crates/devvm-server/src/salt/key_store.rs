//! The master's key folders. A file in `minions/` is honoured at once, with no restart or event.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use devvm_local::file::{self, Drafts};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{PublicKey, VmId};
use rustix::fs::{Access, access};

use super::keys::{KeyFiles, KeyListing, KeyStatus, is_same};
use crate::settings;

const ACCEPTED: &str = "minions";
const PENDING: &str = "minions_pre";
const REJECTED: &str = "minions_rejected";
const DENIED: &str = "minions_denied";
/// Any name inside `minions/` can sign in, dot files too, so drafts are kept beside it.
const STAGING: &str = "devvm_staging";

pub struct KeyStore {
    pki_dir: PathBuf,
    public_key: PathBuf,
}

impl KeyStore {
    pub fn new(salt: &settings::Salt) -> Self {
        let pki_dir = salt.pki_dir.clone().unwrap_or_default();
        let public_key = salt
            .public_key
            .clone()
            .unwrap_or_else(|| pki_dir.join("master.pub"));
        Self {
            pki_dir,
            public_key,
        }
    }

    pub fn check(&self) -> Result<PublicKey> {
        if self.pki_dir.join(".mmap_keys.idx").exists() {
            return Err(
                Failure::new("the master's mmap_key driver ignores key files")
                    .hint("reach this master through salt-api, with [salt.api] in server.toml"),
            );
        }
        let folder = self.pki_dir.join(ACCEPTED);
        // With the final dot, a file in the folder's place fails too.
        access(folder.join("."), Access::WRITE_OK | Access::EXEC_OK).map_err(|error| {
            Failure::new(format_args!(
                "the key folder {} cannot be written",
                folder.display()
            ))
            .cause(std::io::Error::from(error))
            .hint("check `pki_dir`, and run devvm-server as the master's user or as root")
        })?;
        let text = input::read_file(&self.public_key)
            .map_err(|failure| failure.hint("start salt-master once, so that it makes its key"))?;
        text.parse()
            .context(format_args!("cannot use {}", self.public_key.display()))
    }

    pub fn key_files(&self, id: &VmId) -> Result<KeyFiles> {
        let [accepted, pending, rejected, denied] =
            [ACCEPTED, PENDING, REJECTED, DENIED].map(|name| self.read(name, id.as_str()));
        Ok(KeyFiles {
            accepted: accepted?,
            pending: pending?,
            rejected: rejected?,
            denied: denied?,
        })
    }

    /// The key with which any minion, also one that is not ours, can sign in now.
    pub fn key_in_good_standing(&self, minion: &str) -> Result<Option<String>> {
        let is_barred = [REJECTED, PENDING].map(|folder| self.path(folder, minion).exists());
        Ok((self.read(ACCEPTED, minion)?).filter(|_| !is_barred.contains(&true)))
    }

    pub fn accept_all(&self, keys: &[(&VmId, &PublicKey)]) -> Result<Vec<KeyStatus>> {
        // Always made, because `list_keys` takes a key store without this folder for a rebuilt one.
        let staging = self.pki_dir.join(STAGING);
        file::make_folder(&staging, 0o700)?;
        let mut drafts = Drafts::new(self.pki_dir.join(ACCEPTED), staging, file::PUBLIC);
        for (id, key) in keys {
            if let KeyStatus::Absent | KeyStatus::AnotherIsPending = self.key_files(id)?.status(key)
            {
                drafts.add(id.as_str(), key.as_str())?;
            }
        }
        drafts.create()?;
        keys.iter()
            .map(|(id, key)| self.unshadow(id, key))
            .collect()
    }

    /// Removes a pending key that is in the accepted one's way. Returns how things then stand.
    fn unshadow(&self, id: &VmId, key: &PublicKey) -> Result<KeyStatus> {
        match self.key_files(id)?.status(key) {
            KeyStatus::Shadowed => {
                file::remove(&self.path(PENDING, id.as_str()))?;
                Ok(self.key_files(id)?.status(key))
            }
            settled => Ok(settled),
        }
    }

    pub fn withdraw(&self, id: &VmId, key: &PublicKey) -> Result<()> {
        // A missing folder is an unmounted disk or a wrong path, and no proof that the key is gone.
        let folder = self.pki_dir.join(ACCEPTED);
        fs::metadata(folder.join(".")).context(format_args!("cannot open {}", folder.display()))?;
        for folder in [ACCEPTED, PENDING, DENIED] {
            if self
                .read(folder, id.as_str())?
                .is_some_and(|text| is_same(&text, key))
            {
                file::remove(&self.path(folder, id.as_str()))?;
            }
        }
        Ok(())
    }

    pub fn pending(&self) -> Result<HashSet<VmId>> {
        self.list(PENDING)
    }

    pub fn list_keys(&self) -> Result<KeyListing> {
        self.check()?;
        let accepted = self.list(ACCEPTED)?;
        let rejected = self.list(REJECTED)?;
        Ok(KeyListing {
            accepted,
            rejected,
            is_new: self.is_new(),
        })
    }

    pub fn visit_accepted(&self, visit: &mut dyn FnMut(VmId) -> Result<()>) -> Result<bool> {
        self.check()?;
        self.visit(ACCEPTED, visit)?;
        Ok(self.is_new())
    }

    fn is_new(&self) -> bool {
        !self.pki_dir.join(STAGING).exists()
    }

    fn list(&self, name: &str) -> Result<HashSet<VmId>> {
        let mut ids = HashSet::new();
        self.visit(name, &mut |id| {
            ids.insert(id);
            Ok(())
        })?;
        Ok(ids)
    }

    fn visit(&self, name: &str, visit: &mut dyn FnMut(VmId) -> Result<()>) -> Result<()> {
        let folder = self.pki_dir.join(name);
        let what = format!("cannot list {}", folder.display());
        let entries = file::if_present(fs::read_dir(&folder)).context(&what)?;
        for entry in entries.into_iter().flatten() {
            let name = entry.context(&what)?.file_name();
            if let Some(id) = name.to_str().and_then(|name| name.parse().ok()) {
                visit(id)?;
            }
        }
        Ok(())
    }

    fn read(&self, folder: &str, id: &str) -> Result<Option<String>> {
        let bytes = file::read(&self.path(folder, id))?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    }

    fn path(&self, folder: &str, id: &str) -> PathBuf {
        self.pki_dir.join(folder).join(id)
    }
}
