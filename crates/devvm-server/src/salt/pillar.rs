//! The `devvm:` pillar: one file for each VM, which Salt's `stack` ext_pillar reads.

use std::path::{Path, PathBuf};

use devvm_local::file::{self, Draft};
use devvm_local::{Result, yaml};
use devvm_protocol::{GroupName, Label, VmId};
use serde::Serialize;

use crate::model::{PersonId, VmRecord};

const STACK: &str = "{{ minion_id }}.yml\n";

#[derive(Serialize)]
pub struct Facts {
    owner: Label,
    verified: bool,
    /// The owner again, but only if verified. So one match on it never finds a typed copy.
    person: Option<Label>,
    /// Unlike a name, it is one person's for good.
    person_id: Option<PersonId>,
    group: GroupName,
    project: Option<Label>,
    machine: Option<Label>,
}

impl Facts {
    pub fn of(record: &VmRecord) -> Self {
        let vm = record.vm.clone();
        Self {
            person: vm.verified.then(|| vm.owner.clone()),
            person_id: record.person_id.clone(),
            owner: vm.owner,
            verified: vm.verified,
            group: vm.group,
            project: vm.project,
            machine: vm.name,
        }
    }
}

pub fn write(folder: &Path, id: &VmId, facts: &Facts) -> Result<()> {
    let fields = [
        ("owner", Some(facts.owner.as_str())),
        ("person", facts.person.as_ref().map(Label::as_str)),
        ("person_id", facts.person_id.as_ref().map(PersonId::as_str)),
        ("group", Some(facts.group.as_str())),
        ("project", facts.project.as_ref().map(Label::as_str)),
        ("machine", facts.machine.as_ref().map(Label::as_str)),
    ];
    let lines = fields.map(|(name, value)| {
        format!(
            "  {name}: {}\n",
            value.map_or("null".to_owned(), yaml::string_for_template)
        )
    });
    let text = format!("devvm:\n{}  verified: {}\n", lines.concat(), facts.verified);
    if file::holds(&path(folder, id), &text)? {
        return Ok(());
    }
    file::make_folder(folder, 0o755)?;
    let stack = folder.join("stack.cfg");
    if !stack.exists() {
        let _lock = file::lock(folder)?;
        Draft::new(&stack, file::PUBLIC).create(STACK)?;
    }
    Draft::new(&path(folder, id), file::PUBLIC).replace(text)
}

pub fn remove(folder: &Path, id: &VmId) -> Result<()> {
    file::remove(&path(folder, id))
}

fn path(folder: &Path, id: &VmId) -> PathBuf {
    folder.join(format!("{id}.yml"))
}
