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

mod index;

use std::path::Path;

use devvm_local::Result;

use self::index::Entry;
pub(super) use self::index::Index;
use super::Whereabouts;
use crate::state::machine_record::MachineRecord;
pub use crate::state::vagrant_folder::MachineFolder;

impl Index {
    pub(super) fn locate(&self, record: &MachineRecord) -> Whereabouts {
        let reference = &record.reference;
        let folders = folders(record);
        let (holding, others): (Vec<_>, Vec<_>) =
            folders.iter().partition(|folder| folder.holds(reference));
        let unlisted = || Entry::unlisted(holding.last()?, record.project.clone()?);
        if let Some(entry) = self.find(reference).cloned().or_else(unlisted) {
            if others.iter().any(|folder| folder.is_marked(reference)) && !holding.is_empty() {
                return Whereabouts::CannotTell(
                    "its project was copied, and only one copy still has it",
                );
            }
            return Whereabouts::Here(Box::new(entry));
        }
        if !record.marked {
            return Whereabouts::CannotTell(
                "it did not come up through Vagrant in its project's folder",
            );
        }
        let is_emptied = |folder: &MachineFolder| {
            let is_listed = (folder.index_id.as_ref()).is_some_and(|id| self.has(id));
            folder.is_still_the_same() && folder.is_marked(reference) && !is_listed
        };
        if !folders.is_empty() && folders.iter().all(is_emptied) {
            Whereabouts::Gone
        } else if record
            .project
            .as_ref()
            .is_some_and(|project| project.is_dir())
        {
            Whereabouts::CannotTell("its project's .vagrant folder was removed or replaced")
        } else {
            Whereabouts::CannotTell("its project's folder has moved, or its disk is not mounted")
        }
    }
}

/// Where Vagrant has the machine that is coming up, if it is Vagrant's.
pub fn find_folder(
    reference: &str,
    project: Option<&Path>,
    name: Option<&str>,
) -> Option<MachineFolder> {
    let (project, name) = project.zip(name)?;
    let mut candidates = MachineFolder::of_caller()
        .into_iter()
        .chain(MachineFolder::in_project(project, name));
    // An old plugin names no folder, and VAGRANT_DOTFILE_PATH may put it anywhere.
    let listed = || Index::read().find(reference).map(Entry::folder);
    candidates
        .find(|folder| folder.holds(reference))
        .or_else(listed)
}

/// Marks the folder, and records it with each earlier one that still has the machine. Call it
/// before the record's project changes.
pub fn mark(record: &mut MachineRecord, folder: Option<&MachineFolder>) -> Result<()> {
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

/// A record of devvm 0.1 names only the project.
fn folders(record: &MachineRecord) -> Vec<MachineFolder> {
    match (&record.project, &record.name) {
        (Some(project), Some(name)) if record.vagrant_folders.is_empty() => {
            let found = MachineFolder::in_project(project, name.as_str()).into_iter();
            found.map(MachineFolder::back_when_marked).collect()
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
    use crate::state::home::Home;
    use crate::state::machine_record::tests::{by_login, up};

    /// Provisions the machine in this project. Returns its folder there.
    fn provision(record: &mut MachineRecord, project: &Path) -> PathBuf {
        let path = project.join(".vagrant/machines/web/docker");
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("id"), "m1\n").unwrap();
        fs::write(path.join("index_uuid"), "u1").unwrap();
        mark(record, Some(&MachineFolder::at(&path))).unwrap();
        record.project = Some(project.to_owned());
        record.name = Some("web".parse().unwrap());
        path
    }

    fn new_record(scratch: &Path) -> MachineRecord {
        up(&Home::at(scratch.join("home")), "one.test", by_login())
    }

    fn verdict(index: &Index, record: &MachineRecord) -> &'static str {
        match index.locate(record) {
            Whereabouts::Here(_) => "here",
            Whereabouts::Gone => "gone",
            Whereabouts::CannotTell(why) => why,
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
            let verdict = || verdict(&Index::default(), &record);
            assert_eq!(verdict(), "here");

            fs::remove_file(folder.join("id")).unwrap();
            assert_eq!(verdict(), "gone");

            fs::remove_dir_all(&folder).unwrap();
            assert!(verdict().contains("was removed"));

            fs::remove_dir_all(&project).unwrap();
            assert!(verdict().contains("has moved"));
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
        assert!(verdict(&Index::default(), &record).contains("was removed"));

        // As devvm 0.1 stored it.
        record.vagrant_folders.clear();
        assert!(verdict(&Index::default(), &record).contains("was removed"));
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
        assert!(verdict(&index, &record).contains("was removed"));

        // For a record of devvm 0.1, the entry is taken to be its successor's.
        record.vagrant_folders.clear();
        assert_eq!(verdict(&index, &record), "gone");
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
        assert!(verdict(&index, &record).contains("was copied"));
        fs::remove_file(in_original.join("id")).unwrap();
        assert_eq!(verdict(&index, &record), "gone");
        provision(&mut record, &original);
        assert_eq!(verdict(&index, &record), "here");
    }
}
