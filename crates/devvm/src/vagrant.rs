//! What Vagrant's own files say of a machine.
//!
//! Neither source is enough alone. The machine index is a cache, and a missing entry does not mean
//! that the VM is gone; a project's `.vagrant` may have been deleted or moved while the VM lives
//! on.
//!
//! So `up` writes a file of our own, the mark, beside the provider's folder in `.vagrant`. When the
//! provider has lost a machine, Vagrant empties that folder and leaves the mark. So a machine is
//! gone if its mark is there and its id is not. If the mark is missing too, we cannot tell.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_local::{Result, process};
use serde::Deserialize;

use crate::machine_record::MachineRecord;

/// The plugin knows this name too.
const MARK: &str = "devvm";

pub enum Whereabouts {
    /// Vagrant has this very machine.
    Here(Entry),
    /// Vagrant has forgotten it, as it does only when the provider no longer has it.
    Gone,
    CannotTell(&'static str),
}

#[derive(Clone, Deserialize)]
pub struct Entry {
    name: String,
    provider: String,
    /// As of Vagrant's last look, if its index has the machine.
    state: Option<String>,
    local_data_path: PathBuf,
    vagrantfile_path: PathBuf,
}

/// Empty if it cannot be read.
pub struct Index(Vec<Entry>);

impl Index {
    pub fn read() -> Self {
        #[derive(Deserialize)]
        struct Stored {
            machines: BTreeMap<String, Entry>,
        }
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
            serde_json::from_slice::<Stored>(&fs::read(folder.join("index")).ok()?).ok()
        };
        Self(
            read()
                .map(|stored| stored.machines.into_values().collect())
                .unwrap_or_default(),
        )
    }

    pub fn locate(&self, record: &MachineRecord) -> Whereabouts {
        // The index also knows of a `.vagrant` that is kept elsewhere.
        let in_project = project_entry(record);
        if let Some(entry) = self
            .0
            .iter()
            .chain(&in_project)
            .find(|entry| entry.is(record))
        {
            return Whereabouts::Here(entry.clone());
        }
        let Some(folder) = machine_folder(record).filter(|_| record.marked) else {
            return Whereabouts::CannotTell(
                "it did not come up through Vagrant in its project's folder",
            );
        };
        match fs::read_to_string(folder.join(MARK)) {
            Ok(mark) if mark == record.reference => Whereabouts::Gone,
            _ if record
                .project
                .as_ref()
                .is_some_and(|project| project.is_dir()) =>
            {
                Whereabouts::CannotTell("its project's .vagrant folder was removed or replaced")
            }
            _ => Whereabouts::CannotTell(
                "its project's folder has moved, or its disk is not mounted",
            ),
        }
    }
}

/// Leaves our mark, if Vagrant has this machine in its project. Returns whether it did.
pub fn mark(record: &MachineRecord) -> Result<bool> {
    let Some(folder) = project_entry(record).and(machine_folder(record)) else {
        return Ok(false);
    };
    let path = folder.join(MARK);
    if file::read(&path)?.as_deref() != Some(record.reference.as_bytes()) {
        Draft::new(&path, file::PUBLIC).replace(&record.reference)?;
    }
    Ok(true)
}

fn machine_folder(record: &MachineRecord) -> Option<PathBuf> {
    Some(
        record
            .project
            .as_ref()?
            .join(".vagrant/machines")
            .join(record.name.as_ref()?.as_str()),
    )
}

/// The machine as its project has it. Vagrant never updates the index when a project moves.
fn project_entry(record: &MachineRecord) -> Option<Entry> {
    let project = record.project.as_ref()?;
    let name = record.name.as_ref()?;
    let entry = |provider: fs::DirEntry| Entry {
        name: name.to_string(),
        provider: provider.file_name().to_string_lossy().into_owned(),
        state: None,
        local_data_path: project.join(".vagrant"),
        vagrantfile_path: project.clone(),
    };
    fs::read_dir(machine_folder(record)?)
        .ok()?
        .flatten()
        .map(entry)
        .find(|entry| entry.is(record))
}

impl Entry {
    pub fn is_running(&self) -> bool {
        self.state.as_deref() == Some("running")
    }

    /// Has Vagrant ask the provider, which is how it learns of a VM deleted behind its back.
    pub fn refresh(&self) -> Result<()> {
        self.vagrant("status", &[]).map(drop)
    }

    pub fn run_in_guest(&self, command: &str) -> Result<String> {
        self.vagrant("ssh", &["--no-tty", "--command", command])
    }

    fn vagrant(&self, verb: &str, options: &[&str]) -> Result<String> {
        let mut command = Command::new("vagrant");
        command
            .args([verb, &self.name])
            .args(options)
            .current_dir(&self.vagrantfile_path);
        command
            .env("VAGRANT_CWD", &self.vagrantfile_path)
            .env("VAGRANT_DOTFILE_PATH", &self.local_data_path);
        process::output(&mut command, Duration::from_secs(180))
    }

    fn is(&self, record: &MachineRecord) -> bool {
        let folder = self
            .local_data_path
            .join("machines")
            .join(&self.name)
            .join(&self.provider);
        fs::read_to_string(folder.join("id")).is_ok_and(|id| id.trim() == record.reference.trim())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::home::Home;
    use crate::machine_record::tests::{by_login, up};

    #[test]
    fn a_machine_is_gone_only_if_our_mark_has_outlived_its_id() {
        let scratch = tempfile::tempdir().unwrap();
        let project = scratch.path().join("project");
        let provider = project.join(".vagrant/machines/web/docker");
        fs::create_dir_all(&provider).unwrap();
        fs::write(provider.join("id"), "m1\n").unwrap();
        let mut record = up(
            &Home::at(scratch.path().join("home")),
            "one.test",
            by_login(),
        );
        record.project = Some(project.clone());
        record.name = Some("web".parse().unwrap());
        record.marked = mark(&record).unwrap();
        let locate = || Index(Vec::new()).locate(&record);
        assert!(matches!(locate(), Whereabouts::Here(_)));

        fs::remove_file(provider.join("id")).unwrap();
        assert!(matches!(locate(), Whereabouts::Gone));

        fs::remove_dir_all(project.join(".vagrant")).unwrap();
        assert!(matches!(locate(), Whereabouts::CannotTell(why) if why.contains("was removed")));

        fs::remove_dir_all(&project).unwrap();
        assert!(matches!(locate(), Whereabouts::CannotTell(why) if why.contains("has moved")));
    }
}
