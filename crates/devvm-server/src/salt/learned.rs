//! master.json: what Salt last said of the master's settings. It is kept because asking takes a
//! second, and because the package's unit hides those settings from the server.

use std::path::PathBuf;

use devvm_local::record::Record;
use devvm_local::{Result, file};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::MasterOptions;
use crate::folder::Folder;

#[derive(Clone, Serialize, Deserialize)]
pub struct Learned {
    pub options: MasterOptions,
    /// When the master last gained a setting that shuts out a minion with Salt's defaults.
    pub stricter_since: Option<Timestamp>,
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

    pub fn store(&self, options: MasterOptions) -> Result<Learned> {
        let _lock = file::lock(&self.lock)?;
        let stricter_since = match self.read()? {
            None => None,
            Some(before) if before.options == options => return Ok(before),
            Some(before) if is_stricter(&options, &before.options) => Some(Timestamp::now()),
            Some(before) => before.stricter_since,
        };
        let learned = Learned {
            options,
            stricter_since,
        };
        learned.save(&self.path)?;
        Ok(learned)
    }
}

fn is_stricter(now: &MasterOptions, before: &MasterOptions) -> bool {
    let known = before.against_default_minions();
    (now.against_default_minions().iter()).any(|setting| !known.contains(setting))
}
