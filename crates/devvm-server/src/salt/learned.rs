//! master.json: what Salt last said of the master's settings. It is kept because asking takes a
//! second, and because the package's unit hides those settings from the server.

use std::path::PathBuf;
use std::time::SystemTime;

use devvm_local::record::Record;
use devvm_local::{Result, file};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::options::MasterOptions;
use crate::settings::Folder;

#[derive(Clone, Serialize, Deserialize)]
pub struct Learned {
    pub options: MasterOptions,
    /// When the master last gained a setting that shuts out a minion with Salt's defaults.
    pub stricter_since: Option<Timestamp>,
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
        let stricter_since = match before {
            None => None,
            Some(before) if before.options == options && before.started_at == started_at => {
                return Ok(before);
            }
            Some(before) if is_stricter(&options, &before.options) => Some(Timestamp::now()),
            Some(before) => before.stricter_since,
        };
        let learned = Learned {
            options,
            stricter_since,
            started_at,
        };
        learned.save(&self.path)?;
        Ok(learned)
    }
}

fn is_stricter(now: &MasterOptions, before: &MasterOptions) -> bool {
    let known = before.against_default_minions();
    (now.against_default_minions().iter()).any(|setting| !known.contains(setting))
}
