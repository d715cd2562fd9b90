//! What Vagrant's own files say of a machine.
//!
//! Neither source is enough alone. The machine index is a cache, and a missing entry does not mean
//! that the VM is gone; a project's `.vagrant` may have been deleted, moved or copied while the VM
//! lives on.
//!
//! So `up` writes a file of our own, the mark, beside the machine's folder in `.vagrant`, and
//! records that folder. When the provider has lost a machine, Vagrant empties the folder, drops the
//! machine from its index, and leaves the mark. A machine is gone only if all its folders show just
//! that.

mod direct_ssh;
pub(super) mod index;

use std::path::Path;

use devvm_local::Result;

pub use self::direct_ssh::DirectSsh;
use self::index::{Entry, Index};
use super::machine::Location;
use crate::state::{MachineRecord, VagrantFolder};

impl Index {
    pub(super) fn locate(&self, record: &MachineRecord) -> Location {
        let reference = &record.reference;
        let folders = folders(record);
        let (holding, others): (Vec<_>, Vec<_>) =
            folders.iter().partition(|folder| folder.holds(reference));
        let unlisted = || Entry::unlisted(holding.last()?, record.project.clone()?);
        if let Some(entry) = self.find(reference).cloned().or_else(unlisted) {
            if others.iter().any(|folder| folder.is_marked(reference)) && !holding.is_empty() {
                return Location::Unknown("its project was copied, and only one copy still has it");
            }
            return Location::Found(Box::new(entry));
        }
        if !record.marked {
            return Location::Unknown("it did not come up through Vagrant in its project's folder");
        }
        let is_emptied = |folder: &VagrantFolder| {
            let is_listed = (folder.index_id.as_ref()).is_some_and(|id| self.has(id));
            folder.is_still_the_same() && folder.is_marked(reference) && !is_listed
        };
        if !folders.is_empty() && folders.iter().all(is_emptied) {
            Location::Gone
        } else if record
            .project
            .as_ref()
            .is_some_and(|project| project.is_dir())
        {
            Location::Unknown("its project's .vagrant folder was removed or replaced")
        } else {
            Location::Unknown("its project's folder has moved, or its disk is not mounted")
        }
    }
}

/// Where Vagrant has the machine that is coming up, if Vagrant has it at all.
pub fn find_folder(
    reference: &str,
    project: Option<&Path>,
    name: Option<&str>,
) -> Option<VagrantFolder> {
    let (project, name) = project.zip(name)?;
    let mut candidates = VagrantFolder::of_caller()
        .into_iter()
        .chain(VagrantFolder::in_project(project, name));
    // A caller need not name the folder, which VAGRANT_DOTFILE_PATH may put anywhere.
    let listed = || Index::read().find(reference).map(Entry::folder);
    candidates
        .find(|folder| folder.holds(reference))
        .or_else(listed)
}

/// Marks the folder, and records it with each earlier one that still has the machine. Call this
/// before the record's project changes.
pub fn mark(record: &mut MachineRecord, folder: Option<&VagrantFolder>) -> Result<()> {
    let mut kept = folders(record);
    kept.retain(|earlier| earlier.holds(&record.reference));
    if let Some(folder) = folder {
        folder.mark(&record.reference)?;
        kept.retain(|earlier| earlier.path != folder.path);
        kept.push(folder.clone());
    }
    record.marked = !kept.is_empty();
    record.vagrant_folders = kept;
    Ok(())
}

/// An early record has no `vagrant_folders`, and names only the project.
fn folders(record: &MachineRecord) -> Vec<VagrantFolder> {
    match (&record.project, &record.name) {
        (Some(project), Some(name)) if record.vagrant_folders.is_empty() => {
            let found = VagrantFolder::in_project(project, name.as_str()).into_iter();
            found.map(VagrantFolder::rewind_to_mark).collect()
        }
        _ => record.vagrant_folders.clone(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::{Path, PathBuf};

    use serde_json::json;

    use super::*;
    use crate::state::Home;
    use crate::state::tests::{by_login, up};

    /// Provisions the machine in this project. Returns its folder there.
    fn provision(record: &mut MachineRecord, project: &Path) -> PathBuf {
        let path = project.join(".vagrant/machines/web/docker");
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("id"), "m1\n").unwrap();
        fs::write(path.join("index_uuid"), "u1").unwrap();
        mark(record, Some(&VagrantFolder::at(&path))).unwrap();
        record.project = Some(project.to_owned());
        record.name = Some("web".parse().unwrap());
        path
    }

    fn new_record(scratch: &Path) -> MachineRecord {
        up(&Home::at(scratch.join("home")), "one.test", by_login())
    }

    fn location(index: &Index, record: &MachineRecord) -> &'static str {
        match index.locate(record) {
            Location::Found(_) => "here",
            Location::Gone => "gone",
            Location::Unknown(why) => why,
        }
    }

    #[test]
    fn a_machine_is_gone_only_if_our_mark_has_outlived_its_id() {
        for is_old_record in [false, true] {
            let scratch = tempfile::tempdir().unwrap();
            let project = scratch.path().join("project");
            let mut record = new_record(scratch.path());
            let folder = provision(&mut record, &project);
            if is_old_record {
                record.vagrant_folders.clear();
            }
            let location = || location(&Index::default(), &record);
            assert_eq!(location(), "here");

            fs::remove_file(folder.join("id")).unwrap();
            assert_eq!(location(), "gone");

            fs::remove_dir_all(&folder).unwrap();
            assert!(location().contains("was removed"));

            fs::remove_dir_all(&project).unwrap();
            assert!(location().contains("has moved"));
        }
    }

    #[test]
    fn a_folder_that_vagrant_has_made_anew_proves_nothing() {
        let scratch = tempfile::tempdir().unwrap();
        let mut record = new_record(scratch.path());
        let folder = provision(&mut record, &scratch.path().join("project"));
        let created = |path: &Path| path.metadata().unwrap().created().unwrap();
        let marked = created(&folder.with_file_name("devvm"));
        // File times advance in ticks of a few milliseconds.
        while created(&folder) <= marked {
            fs::remove_dir_all(&folder).unwrap();
            fs::create_dir(&folder).unwrap();
        }
        assert!(location(&Index::default(), &record).contains("was removed"));

        // An early record names no folders.
        record.vagrant_folders.clear();
        assert!(location(&Index::default(), &record).contains("was removed"));
    }

    #[test]
    fn a_machine_is_not_gone_while_the_index_has_it() {
        let scratch = tempfile::tempdir().unwrap();
        let project = scratch.path().join("project");
        let mut record = new_record(scratch.path());
        fs::remove_file(provision(&mut record, &project).join("id")).unwrap();
        let entry = json!({ "name": "web", "provider": "docker", "vagrantfile_path": project,
            "local_data_path": project.join(".vagrant") });
        let index = serde_json::from_value(json!({ "machines": { "u1": entry } })).unwrap();
        assert!(location(&index, &record).contains("was removed"));

        // For a record that names no folders, the entry is taken to be a successor's.
        record.vagrant_folders.clear();
        assert_eq!(location(&index, &record), "gone");
    }

    #[test]
    fn a_copied_project_alone_cannot_declare_the_machine_gone() {
        let scratch = tempfile::tempdir().unwrap();
        let original = scratch.path().join("original");
        let mut record = new_record(scratch.path());
        let in_original = provision(&mut record, &original);
        let in_copy = provision(&mut record, &scratch.path().join("copy"));
        let index = Index::default();

        fs::remove_file(in_copy.join("id")).unwrap();
        assert!(location(&index, &record).contains("was copied"));
        fs::remove_file(in_original.join("id")).unwrap();
        assert_eq!(location(&index, &record), "gone");
        provision(&mut record, &original);
        assert_eq!(location(&index, &record), "here");
    }
}
