//! What this host keeps for applying states to one machine. All of it can be made anew.

use std::path::PathBuf;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::home::Home;

const RUNS: &str = "runs";

pub struct RunFolder<'a> {
    home: &'a Home,
    path: PathBuf,
}

impl<'a> RunFolder<'a> {
    /// `machine` is the id of the machine's record.
    pub fn of(home: &'a Home, machine: Digest) -> Self {
        let path = home.path(RUNS).join(machine.short());
        Self { home, path }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Returns the file's path.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(name);
        if !file::holds(&path, text)? {
            self.home.subfolder(RUNS)?;
            file::make_folder(&self.path, 0o700)?;
            Draft::new(&path, file::PRIVATE).replace(text)?;
        }
        Ok(path)
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, &serde_json::json!(value).to_string())
            .map(drop)
    }

    /// A file that cannot be read is as good as none.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&std::fs::read(self.path(name)).ok()?).ok()
    }

    pub fn remove(&self) -> Result<()> {
        file::remove_folder(&self.path)
    }
}
