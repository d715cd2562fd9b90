//! What Vagrant's own files say of a machine.
//!
//! Neither source is enough alone. The machine index is a cache, and a missing entry does not mean
//! that the VM is gone; a project's `.vagrant` may have been deleted or moved while the VM lives on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};
use serde::Deserialize;

use crate::machine_record::MachineRecord;

pub enum Whereabouts {
    /// Vagrant has this very machine, under this entry if it is in the index.
    Here(Option<Entry>),
    /// Vagrant has forgotten it, as it does only when the provider no longer has it.
    Gone,
    CannotTell(&'static str),
}

#[derive(Clone, Deserialize)]
pub struct Entry {
    name: String,
    provider: String,
    /// As of Vagrant's last look.
    pub state: String,
    local_data_path: PathBuf,
    vagrantfile_path: PathBuf,
}

/// `None` if it cannot be read.
pub struct Index(Option<Vec<Entry>>);

impl Index {
    pub fn read() -> Self {
        #[derive(Deserialize)]
        struct Stored {
            machines: BTreeMap<String, Entry>,
        }
        let read = || {
            let own = || Some(directories::BaseDirs::new()?.home_dir().join(".vagrant.d"));
            let home = std::env::var_os("VAGRANT_HOME").map(PathBuf::from).or_else(own)?;
            let folder = home.join("data/machine-index");
            // Vagrant rewrites the file in place, under this lock.
            let lock = File::open(folder.join("index.lock")).ok();
            if let Some(lock) = &lock {
                (0..50).find(|_| {
                    lock.try_lock_shared()
                        .inspect_err(|_| std::thread::sleep(Duration::from_millis(10)))
                        .is_ok()
                })?;
            }
            serde_json::from_slice::<Stored>(&fs::read(folder.join("index")).ok()?).ok()
        };
        Self(read().map(|stored| stored.machines.into_values().collect()))
    }

    pub fn locate(&self, record: &MachineRecord) -> Whereabouts {
        let is_it = |provider: &Path| {
            fs::read_to_string(provider.join("id"))
                .is_ok_and(|id| id.trim() == record.reference.trim())
        };
        let mut entries = self.0.iter().flatten();
        // By the machine's id and not its folder, which finds a project that has moved.
        if let Some(entry) = entries.clone().find(|entry| is_it(&entry.folder())) {
            return Whereabouts::Here(Some(entry.clone()));
        }
        let (Some(project), Some(name)) = (&record.project, &record.name) else {
            return Whereabouts::CannotTell("it did not come up through Vagrant");
        };
        if !project.is_dir() {
            return Whereabouts::CannotTell(
                "its project's folder has moved, or its disk is not mounted",
            );
        }
        let Ok(providers) = fs::read_dir(project.join(".vagrant/machines").join(name.as_str()))
        else {
            return Whereabouts::CannotTell("its project's .vagrant folder has nothing on it");
        };
        if providers.flatten().any(|provider| is_it(&provider.path())) {
            return Whereabouts::Here(None);
        }
        if self.0.is_none() {
            return Whereabouts::CannotTell("Vagrant's machine index cannot be read");
        }
        // When the provider loses a machine, Vagrant drops its entry along with its id. An entry that
        // has lost its id means that the files went and not the machine.
        let is_orphan = |entry: &Entry| {
            entry.name == name.as_str()
                && entry.vagrantfile_path.canonicalize().is_ok_and(|path| path == *project)
                && !entry.folder().join("id").exists()
        };
        if entries.any(is_orphan) {
            return Whereabouts::CannotTell("its project's .vagrant folder was replaced");
        }
        Whereabouts::Gone
    }
}

impl Entry {
    /// Has Vagrant ask the provider, which is how it learns of a VM deleted behind its back.
    pub fn refresh(&self) -> Result<()> {
        self.vagrant("status", &[]).map(drop)
    }

    pub fn run_in_guest(&self, command: &str) -> Result<String> {
        self.vagrant("ssh", &["--no-tty", "--command", command])
    }

    fn vagrant(&self, verb: &str, options: &[&str]) -> Result<String> {
        let mut command = Command::new("vagrant");
        command.args([verb, &self.name]).args(options).current_dir(&self.vagrantfile_path);
        command
            .env("VAGRANT_CWD", &self.vagrantfile_path)
            .env("VAGRANT_DOTFILE_PATH", &self.local_data_path);
        process::output(&mut command, Duration::from_secs(180))
    }

    fn folder(&self) -> PathBuf {
        self.local_data_path.join("machines").join(&self.name).join(&self.provider)
    }
}
