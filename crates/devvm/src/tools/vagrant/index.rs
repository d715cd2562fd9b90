//! Vagrant's index of machines, and running Vagrant on one of them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};
use serde::Deserialize;

use crate::state::VagrantFolder;
use crate::tools::machine::Machine;

#[derive(Clone, Deserialize)]
pub struct Entry {
    name: String,
    provider: String,
    /// As of Vagrant's last look, if its index has the machine.
    state: Option<String>,
    local_data_path: PathBuf,
    vagrantfile_path: PathBuf,
}

/// The entries by Vagrant's own ids. An index that cannot be read counts as empty.
#[derive(Default, Deserialize)]
pub struct Index {
    machines: BTreeMap<String, Entry>,
}

impl Index {
    pub fn read() -> Self {
        let read = || {
            let own = || Some(directories::BaseDirs::new()?.home_dir().join(".vagrant.d"));
            let home = std::env::var_os("VAGRANT_HOME")
                .map(PathBuf::from)
                .or_else(own)?;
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
            serde_json::from_slice(&fs::read(folder.join("index")).ok()?).ok()
        };
        read().unwrap_or_default()
    }

    /// The entry whose folder has the machine with this provider's id.
    pub(super) fn find(&self, reference: &str) -> Option<&Entry> {
        (self.machines.values()).find(|entry| entry.folder().holds(reference))
    }

    pub(super) fn has(&self, index_id: &str) -> bool {
        self.machines.contains_key(index_id)
    }
}

impl Entry {
    /// For a machine that the index lacks, or has in another place: Vagrant never updates an entry
    /// when its project moves.
    pub(super) fn unlisted(folder: &VagrantFolder, project: PathBuf) -> Option<Self> {
        let name_of = |level| folder.path.ancestors().nth(level)?.file_name()?.to_str();
        Some(Self {
            provider: name_of(0)?.to_owned(),
            name: name_of(1)?.to_owned(),
            state: None,
            local_data_path: folder.path.ancestors().nth(3)?.to_owned(),
            vagrantfile_path: project,
        })
    }

    pub(super) fn folder(&self) -> VagrantFolder {
        let machine = self.local_data_path.join("machines").join(&self.name);
        VagrantFolder::at(&machine.join(&self.provider))
    }

    fn vagrant(&self, verb: &str) -> Command {
        let mut command = process::command_in("vagrant", &self.vagrantfile_path);
        command
            .args([verb, &self.name])
            .env("VAGRANT_CWD", &self.vagrantfile_path)
            .env("VAGRANT_DOTFILE_PATH", &self.local_data_path);
        command
    }
}

impl Machine for Entry {
    fn is_running(&self) -> bool {
        // The plugin has the same list. UTM says `started`, and several clouds `active`.
        let state = self.state.as_deref().unwrap_or_default();
        ["running", "started", "active"].contains(&state.to_lowercase().as_str())
    }

    fn is_known_to_be_off(&self) -> bool {
        self.state.is_some() && !self.is_running()
    }

    /// Has Vagrant ask the provider, which is how Vagrant learns of a VM deleted behind its back.
    fn refresh(&self) -> Result<()> {
        process::output(&mut self.vagrant("status"), Duration::from_secs(180)).map(drop)
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = self.vagrant("ssh");
        command.args(["--no-tty", "--command", &words.join(" ")]);
        // The plugin then carries the shell's input to the guest as it does in `vagrant up`.
        if words == ["sh"] {
            command.env("DEVVM_VAGRANT_SHELL", "1");
        }
        command
    }
}
