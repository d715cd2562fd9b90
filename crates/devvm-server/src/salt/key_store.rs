//! The master's key folders. A file in `minions/` is honoured at once, with no restart or event.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::{PublicKey, VmId};
use rustix::fs::{Access, access};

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

/// What the master holds under an id, compared with one key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Absent,
    Accepted,
    /// Accepted, but on Salt 3008 a pending key of the same id wins.
    Shadowed,
    AnotherIsPending,
    AnotherIsAccepted,
    /// By `salt-key -r`, which wins over an accepted key.
    Rejected,
}

/// All that the master holds, by id alone.
pub struct Survey {
    pub accepted: HashSet<VmId>,
    pub rejected: HashSet<VmId>,
    /// Whether this store shows no trace of us, as after it was rebuilt.
    pub is_new: bool,
}

impl KeyStore {
    pub fn new(salt: &settings::Salt) -> Self {
        let public_key = salt.public_key.clone().unwrap_or_else(|| salt.pki_dir.join("master.pub"));
        Self { pki_dir: salt.pki_dir.clone(), public_key }
    }

    /// Checks that a key written now would take effect, and returns the master's own.
    pub fn check(&self) -> Result<PublicKey> {
        if self.pki_dir.join(".mmap_keys.idx").exists() {
            return Err(Failure::new("the master's mmap_key driver ignores key files")
                .hint("set `keys.cache_driver: localfs_key` on the master"));
        }
        let folder = self.pki_dir.join(ACCEPTED);
        // With the final dot, a file in the folder's place fails too.
        access(folder.join("."), Access::WRITE_OK | Access::EXEC_OK).map_err(|error| {
            Failure::new(format_args!("the key folder {} cannot be written", folder.display()))
                .cause(std::io::Error::from(error))
                .hint("check `pki_dir`, and run devvm-server as the master's user or as root")
        })?;
        let text = input::read_file(&self.public_key)
            .map_err(|failure| failure.hint("start salt-master once, so that it makes its key"))?;
        text.parse().context(format_args!("cannot use {}", self.public_key.display()))
    }

    pub fn standing(&self, id: &VmId, key: &PublicKey) -> Result<Standing> {
        if self.holds(REJECTED, id, key)?.is_some() {
            return Ok(Standing::Rejected);
        }
        Ok(match (self.holds(ACCEPTED, id, key)?, self.holds(PENDING, id, key)?) {
            (Some(false), _) => Standing::AnotherIsAccepted,
            (Some(true), None) => Standing::Accepted,
            (Some(true), Some(_)) => Standing::Shadowed,
            (None, Some(false)) => Standing::AnotherIsPending,
            (None, _) => Standing::Absent,
        })
    }

    /// Makes the master accept `key`, unless the id is rejected or another key is accepted under
    /// it. Returns how things stand afterwards.
    pub fn accept(&self, id: &VmId, key: &PublicKey) -> Result<Standing> {
        match self.standing(id, key)? {
            Standing::Absent | Standing::AnotherIsPending => {
                let staging = self.pki_dir.join(STAGING);
                file::make_folder(&staging, 0o700)?;
                let path = self.path(ACCEPTED, id);
                if !Draft::new(&path, file::PUBLIC).staged_in(&staging).create(key.as_str())? {
                    return self.standing(id, key);
                }
            }
            Standing::Shadowed => {}
            settled => return Ok(settled),
        }
        if self.path(PENDING, id).exists() {
            file::remove(&self.path(PENDING, id))?;
        }
        self.standing(id, key)
    }

    /// Removes `key`, and only that, from wherever it waits or is accepted. A rejection stays.
    pub fn withdraw(&self, id: &VmId, key: &PublicKey) -> Result<()> {
        // A missing folder is an unmounted disk or a wrong path, and no proof that the key is gone.
        let folder = self.pki_dir.join(ACCEPTED);
        fs::metadata(folder.join(".")).context(format_args!("cannot open {}", folder.display()))?;
        for folder in [ACCEPTED, PENDING, DENIED] {
            if self.holds(folder, id, key)? == Some(true) {
                file::remove(&self.path(folder, id))?;
            }
        }
        Ok(())
    }

    pub fn pending(&self) -> Result<HashSet<VmId>> {
        self.list(PENDING)
    }

    pub fn survey(&self) -> Result<Survey> {
        self.check()?;
        let (accepted, rejected) = (self.list(ACCEPTED)?, self.list(REJECTED)?);
        Ok(Survey { accepted, rejected, is_new: !self.pki_dir.join(STAGING).exists() })
    }

    /// The ids that have the form of ours. This lists a folder, so no request calls it.
    fn list(&self, name: &str) -> Result<HashSet<VmId>> {
        let folder = self.pki_dir.join(name);
        let read = || -> std::io::Result<Vec<_>> { fs::read_dir(&folder)?.collect() };
        let entries =
            file::if_present(read()).context(format_args!("cannot list {}", folder.display()))?;
        let names = entries.into_iter().flatten().map(|entry| entry.file_name());
        Ok(names.filter_map(|name| name.to_str()?.parse().ok()).collect())
    }

    /// Whether the file there is `key`, or `None` if there is no file.
    fn holds(&self, folder: &str, id: &VmId, key: &PublicKey) -> Result<Option<bool>> {
        let bytes = file::read(&self.path(folder, id))?;
        // Line by line, as Salt compares: it forgives CRLF, and no other wrapping.
        Ok(bytes.map(|b| String::from_utf8_lossy(&b).trim().lines().eq(key.as_str().lines())))
    }

    fn path(&self, folder: &str, id: &VmId) -> PathBuf {
        self.pki_dir.join(folder).join(id.as_str())
    }
}
