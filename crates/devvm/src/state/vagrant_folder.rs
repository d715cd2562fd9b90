//! Vagrant's folder for one machine, `.vagrant/machines/NAME/PROVIDER`, and our mark beside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use serde::{Deserialize, Serialize};

/// The mark's file holds the provider's id of the machine. The plugin knows this name too.
const MARK: &str = "devvm";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VagrantFolder {
    pub path: PathBuf,
    /// The machine's id in Vagrant's index, as of the last `up`.
    pub index_id: Option<String>,
    /// Absent where the file system keeps no times of creation.
    created: Option<SystemTime>,
}

impl VagrantFolder {
    pub fn at(path: &Path) -> Self {
        Self {
            path: devvm_local::path::real(path).unwrap_or_else(|_| path.to_owned()),
            index_id: read(&path.join("index_uuid")),
            created: created(path),
        }
    }

    /// The folder that the Vagrant plugin names, if the plugin is the caller.
    pub fn of_caller() -> Option<Self> {
        let path = std::env::var_os("DEVVM_VAGRANT_FOLDER")?;
        Some(Self::at(path.as_ref()))
    }

    /// One for each provider that the project's own `.vagrant` has under this name.
    pub fn in_project(project: &Path, name: &str) -> Vec<Self> {
        let entries = fs::read_dir(project.join(".vagrant/machines").join(name));
        let paths = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        paths
            .filter(|path| path.is_dir())
            .map(|path| Self::at(&path))
            .collect()
    }

    /// What can still be told of this folder as it was when we marked it.
    pub fn rewind_to_mark(self) -> Self {
        let marked = created(&self.beside(MARK));
        Self {
            // By now that may be the id of the machine's successor.
            index_id: None,
            // A folder that is newer than the mark is not the one that we marked.
            created: self.created.min(marked),
            path: self.path,
        }
    }

    pub fn holds(&self, reference: &str) -> bool {
        read(&self.path.join("id")).is_some_and(|id| id == reference.trim())
    }

    /// Vagrant empties the folder of a machine that is gone, and never removes the folder. But if
    /// somebody else does, Vagrant makes a new one that looks the same.
    pub fn is_still_the_same(&self) -> bool {
        self.path.is_dir() && created(&self.path) == self.created
    }

    pub fn mark(&self, reference: &str) -> Result<()> {
        if self.is_marked(reference) {
            return Ok(());
        }
        Draft::new(&self.beside(MARK), file::PUBLIC).replace(reference)
    }

    pub fn is_marked(&self, reference: &str) -> bool {
        fs::read_to_string(self.beside(MARK)).is_ok_and(|mark| mark == reference)
    }

    /// A place for a file of ours, which Vagrant leaves alone when it empties the folder.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }
}

fn created(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.created().ok()
}

fn read(path: &Path) -> Option<String> {
    Some(fs::read_to_string(path).ok()?.trim().to_owned())
}
