//! Where this host keeps its state.

use std::fs::File;
use std::path::{Path, PathBuf};

use devvm_local::{Failure, Result, file};

pub struct Home {
    folder: PathBuf,
    /// With `DEVVM_HOME`, credentials are in the folder too.
    pub uses_keyring: bool,
}

impl Home {
    pub fn find() -> Result<Self> {
        if let Some(folder) = std::env::var_os("DEVVM_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(std::path::absolute(folder)?));
        }
        let folders = directories::ProjectDirs::from("", "", "devvm").ok_or_else(|| {
            Failure::new("cannot find your home folder").hint("set DEVVM_HOME to a private folder")
        })?;
        Ok(Self {
            folder: folders.data_local_dir().to_owned(),
            uses_keyring: true,
        })
    }

    pub fn at(folder: PathBuf) -> Self {
        Self {
            folder,
            uses_keyring: false,
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A private subfolder, made if need be.
    pub fn subfolder(&self, name: &str) -> Result<PathBuf> {
        file::make_folder(&self.folder, 0o700)?;
        file::make_folder(&self.path(name), 0o700).map(|()| self.path(name))
    }

    /// Each kind of state has its own lock, so that a destroy never waits for a login's prompt.
    pub fn lock(&self, name: &str) -> Result<File> {
        file::lock(&self.subfolder("locks")?.join(name))
    }

    /// `None` if another command holds the lock.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        file::try_lock(&self.subfolder("locks")?.join(name))
    }
}
