//! master.json: what Salt last said of the master's settings. It is kept because asking takes a
//! second, and because the package's unit hides those settings from the server.

use std::path::PathBuf;
use std::time::SystemTime;

use devvm_local::record::Record;
use devvm_local::{Result, file};
use serde::{Deserialize, Serialize};

use super::options::MasterOptions;
use crate::settings::Folder;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub options: MasterOptions,
    /// When the master that had these settings started.
    started_at: Option<SystemTime>,
}

impl Record for Learned {
    const VERSION: u32 = 1;
}

pub struct LearnedFile {
    path: PathBuf,
    lock: PathBuf,
}

impl LearnedFile {
    pub fn new(folder: &Folder) -> Self {
        Self {
            path: folder.path().join("master.json"),
            lock: folder.locks().join("master"),
        }
    }

    pub fn read(&self) -> Result<Option<Learned>> {
        Learned::load(&self.path)
    }

    pub fn store(
        &self,
        mut options: MasterOptions,
        started_at: Option<SystemTime>,
    ) -> Result<Learned> {
        let _lock = file::lock(&self.lock)?;
        let before = self.read()?;
        if let Some(before) = &before
            && started_at.is_some()
            && started_at == before.started_at
        {
            // Salt works the id out from the host's name, and a master keeps the one that it started with.
            options.id.clone_from(&before.options.id);
        }
        let learned = Learned {
            options,
            started_at,
        };
        if before.as_ref() == Some(&learned) {
            return Ok(learned);
        }
        learned.save(&self.path)?;
        Ok(learned)
    }
}
