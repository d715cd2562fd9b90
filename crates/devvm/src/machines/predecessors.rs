//! Earlier machines of a project and name. If a machine is deleted outside Vagrant, our plugin does
//! not run, so we first learn of that at the next `up` or `destroy` under its name.

use std::path::Path;

use devvm_local::{Result, path, terminal};
use devvm_protocol::{Label, VmId};

use super::authorization::MachineSpec;
use crate::state::{Home, MachineRecord};
use crate::tools::{Location, Locator};

/// The machine that is coming up under the name.
struct Successor<'a> {
    reference: &'a str,
    is_new: bool,
    is_vagrants: bool,
}

/// Queues the removal of the machines that this one takes the place of.
pub fn queue_for(home: &Home, machine: &MachineSpec) -> Result<()> {
    let (Some(project), Some(name)) = (&machine.folder, &machine.name) else {
        return Ok(());
    };
    let record = MachineRecord::find(home, &machine.reference)?;
    let successor = Successor {
        reference: &machine.reference,
        is_new: record.is_none_or(|record| !record.ticketed),
        is_vagrants: machine.vagrant_folder.is_some(),
    };
    queue(home, project, name, Some(&successor))
}

/// For a name under which Vagrant has no machine now.
pub fn queue_if_gone(home: &Home, project: &Path, name: &Label) -> Result<()> {
    queue(home, project, name, None)
}

fn queue(home: &Home, project: &Path, name: &Label, successor: Option<&Successor>) -> Result<()> {
    let locator = Locator::default();
    for record in MachineRecord::all(home)? {
        // On Windows, an early record has the folder in its long spelling, with `\\?\`.
        let its_project = record.project.as_deref().map(path::plain);
        let has_the_name =
            (its_project.as_deref(), record.name.as_ref()) == (Some(project), Some(name));
        if !has_the_name || successor.is_some_and(|it| it.reference == record.reference) {
            continue;
        }
        // Without Vagrant, the caller's word that it has replaced the machine is all that there is.
        let is_replaced = !record.marked && successor.is_some_and(|it| !it.is_vagrants);
        match locator.locate(&record) {
            Location::Found(_) => {}
            Location::Gone => record.mark_destroyed(home)?,
            Location::Unknown(_) if is_replaced => record.mark_destroyed(home)?,
            Location::Unknown(why) => {
                if let Some(id) = &record.vm
                    && successor.is_none_or(|it| it.is_new)
                {
                    terminal::note(note_on_keeping(id, why));
                }
            }
        }
    }
    Ok(())
}

pub fn note_on_keeping(id: &VmId, why: &str) -> String {
    format!("Keeping {id}, since {why}. If it is gone, run `devvm destroy {id}`.")
}
