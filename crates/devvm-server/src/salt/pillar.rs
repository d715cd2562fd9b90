//! The `devvm:` pillar: one file for each VM, which Salt's `stack` ext_pillar reads.

use std::path::{Path, PathBuf};

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::message::Vm;
use devvm_protocol::{GroupName, Label, VmId};
use serde::Serialize;

const STACK: &str = "{{ minion_id }}.yml\n";

#[derive(Serialize)]
pub struct Facts {
    owner: Label,
    verified: bool,
    /// The owner again, but only if verified. So one match on it never finds a typed copy.
    person: Option<Label>,
    group: GroupName,
    project: Option<Label>,
    machine: Option<Label>,
}

impl Facts {
    pub fn of(vm: &Vm) -> Self {
        let Vm {
            owner,
            verified,
            group,
            project,
            name,
            ..
        } = vm.clone();
        Self {
            person: verified.then(|| owner.clone()),
            owner,
            verified,
            group,
            project,
            machine: name,
        }
    }
}

pub fn write(folder: &Path, id: &VmId, facts: &Facts) -> Result<()> {
    let fields = [
        ("owner", Some(facts.owner.as_str())),
        ("person", facts.person.as_ref().map(Label::as_str)),
        ("group", Some(facts.group.as_str())),
        ("project", facts.project.as_ref().map(Label::as_str)),
        ("machine", facts.machine.as_ref().map(Label::as_str)),
    ];
    let lines = fields
        .map(|(name, value)| format!("  {name}: {}\n", value.map_or("null".to_owned(), quote)));
    let text = format!("devvm:\n{}  verified: {}\n", lines.concat(), facts.verified);
    if file::read(&path(folder, id))?.as_deref() == Some(text.as_bytes()) {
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

/// The master renders the file as Jinja, with all of Salt in scope, before it reads it as YAML. So
/// all but plain characters are escapes, which only YAML understands.
fn quote(text: &str) -> String {
    let spell = |c: char| match c.is_ascii_alphanumeric() || "_ ./@-".contains(c) {
        true => c.to_string(),
        false => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}
