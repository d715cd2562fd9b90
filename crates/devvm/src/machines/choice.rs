//! Which machine a user means: by its name, by its VM's id, or by being in its project.

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::VmId;

use super::attached;
use crate::state::{Home, MachineRecord, project};

/// The machines of the nearest project at or above the working folder. Of several that have had
/// one name, only the latest.
pub fn of_project(home: &Home) -> Result<Vec<MachineRecord>> {
    let here = project::folder(".".as_ref())?;
    let mut records = MachineRecord::all(home)?;
    records.retain(|it| it.has_in_project(&here));
    let nearest = records.iter().filter_map(|it| it.project.clone()).max();
    records.retain(|it| it.project == nearest);
    records.reverse();
    records.sort_by(|a, b| a.name.cmp(&b.name));
    records.dedup_by(|a, b| a.name == b.name);
    Ok(records)
}

/// The project's machines, or outside a project the only attached one.
pub fn unnamed(home: &Home) -> Result<Vec<MachineRecord>> {
    let own = of_project(home)?;
    if !own.is_empty() {
        return Ok(own);
    }
    let mut attached = MachineRecord::all(home)?;
    let here = project::folder(".".as_ref())?;
    let is_in_a_project = here
        .ancestors()
        .any(|folder| folder.join("Vagrantfile").is_file());
    attached.retain(|record| record.attached.is_some() && !is_in_a_project);
    match attached.len() {
        0 => Err(Failure::new("this folder's project has no machine")
            .hint("run `vagrant up` or `devvm attach` first")),
        1 => {
            terminal::note(format_args!("Using {}.", attached[0].description()));
            Ok(attached)
        }
        _ => Err(several(&attached)),
    }
}

/// One of the project's machines, an attached one, or the one whose VM has this id.
pub fn named(home: &Home, name: &str) -> Result<MachineRecord> {
    let name = name.trim();
    let own = of_project(home)?;
    let find = |fits: &dyn Fn(&str) -> bool| own.iter().find(|record| fits(record.short_name()));
    if let Some(record) =
        find(&|it| it == name).or_else(|| find(&|it| it.eq_ignore_ascii_case(name)))
    {
        return Ok(record.clone());
    }
    let id = VmId::from_pasted(name).ok();
    let by_id = MachineRecord::all(home)?
        .into_iter()
        .find(|it| id.is_some() && it.vm == id);
    by_id
        .map_or_else(|| attached::find(home, name), Ok)
        .map_err(|failure| match own.is_empty() {
            true => failure,
            false => Failure::new(format_args!(
                "this project has no machine {name:?} that has been up"
            ))
            .hint(format_args!("it has {}", names(&own))),
        })
}

/// The VM that a command's argument stands for. Without one, that of the project's only machine.
pub fn vm(home: &Home, argument: Option<&str>) -> Result<VmId> {
    let hint = "give one whole id from `devvm list`, or in a project a machine's name";
    let record = match argument.map(|text| (text, VmId::from_pasted(text))) {
        Some((_, Ok(id))) => return Ok(id),
        Some((text, Err(error))) => {
            named(home, text).map_err(|_| Failure::new(error).hint(hint))?
        }
        None => match of_project(home)?.as_slice() {
            [] => return Err(Failure::new("this folder's project has no machine").hint(hint)),
            [only] => only.clone(),
            all => return Err(several(all)),
        },
    };
    let not_enrolled = format!("{} is not enrolled", record.description());
    (record.vm).ok_or_else(|| Failure::new(not_enrolled).hint("run `vagrant up`"))
}

fn several(records: &[MachineRecord]) -> Failure {
    Failure::new("there are several machines").hint(format_args!("name one of {}", names(records)))
}

fn names(records: &[MachineRecord]) -> String {
    Vec::from_iter(records.iter().map(MachineRecord::short_name)).join(", ")
}
