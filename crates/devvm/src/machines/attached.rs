//! The machines that `devvm attach` has enrolled: their names, and keeping one record for each.

use std::fs::File;

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{Digest, Label};

use crate::state::{Attachment, Home, MachineRecord, Target};
use crate::tools::Location;

/// The machine's name, and the reference of its record. Unless a name is given, a machine keeps the
/// one that it has.
pub fn identify(home: &Home, new: &Attachment, given: Option<Label>) -> Result<(Label, String)> {
    let is_the_same = |old: &Attachment| match (&old.id, &new.id) {
        (Some(old), Some(new)) => old.machine == new.machine,
        _ => false,
    };
    let all = all(home)?;
    let name_where = |test: &dyn Fn(&Attachment) -> bool| {
        let (record, _) = all.iter().rfind(|(_, old)| test(old))?;
        record.name.clone()
    };
    let name = given
        .or_else(|| name_where(&is_the_same))
        .or_else(|| name_where(&|old| old.target == new.target));
    let name = match name {
        Some(name) => name,
        None => Label::from_tail(&new.target.default_name().unwrap_or_default())
            .context("the machine needs a --name")?,
    };
    // Where the tool has no id for a machine, the user's word is all that there is.
    let reference = match &new.id {
        Some(id) => format!("attached by id: {}", id.machine),
        None => format!("attached by name: {name}"),
    };
    Ok((name, reference))
}

/// Keeps out every other `attach` with this `value`, such as a name. Also returns whether one was
/// at work. Values of one `kind` share 256 locks, so that their files do not pile up.
pub fn lock(home: &Home, kind: &str, value: &str) -> Result<(File, bool)> {
    let name = format!("attach-{kind}-{:.2}", Digest::of(value).to_string());
    if let Some(lock) = home.try_lock(&name)? {
        return Ok((lock, false));
    }
    terminal::note("Waiting for another `devvm attach`.");
    Ok((home.lock(&name)?, true))
}

/// Queues the removal of earlier machines of this name or target that are gone. Fails if one that
/// may still exist has the name.
pub fn release_name(home: &Home, reference: &str, name: &Label, target: &Target) -> Result<()> {
    for (record, old) in all(home)? {
        let has_the_name = record.name.as_ref() == Some(name);
        if record.reference == reference || !(has_the_name || old.target == *target) {
            continue;
        }
        let why = match old.locate() {
            Location::Gone => {
                record.mark_destroyed(home)?;
                continue;
            }
            Location::Found(_) => "it may still be in use",
            Location::Unknown(why) => why,
        };
        if has_the_name {
            return Err(name_is_taken(&record).cause(why));
        }
    }
    Ok(())
}

pub(super) fn name_is_taken(by: &MachineRecord) -> Failure {
    let what = format!("another machine has the name {}", by.description());
    let name = name_of(by);
    Failure::new(what).hint(format_args!(
        "choose another with --name, or run `devvm detach {name}`"
    ))
}

pub(super) fn name_of(record: &MachineRecord) -> &str {
    record.name.as_ref().map_or("NAME", Label::as_str)
}

/// The one machine with this name or target.
pub fn find(home: &Home, wanted: &str) -> Result<MachineRecord> {
    let wanted = wanted.trim();
    let target = wanted.parse::<Target>().ok();
    let all = all(home)?;
    let name =
        |record: &MachineRecord| record.name.as_ref().map_or(String::new(), Label::to_string);
    if let Some((record, _)) = all.iter().find(|(record, _)| name(record) == wanted) {
        return Ok(record.clone());
    }
    let fits = |(record, attachment): &&(MachineRecord, Attachment)| {
        Some(&attachment.target) == target.as_ref() || name(record).eq_ignore_ascii_case(wanted)
    };
    let found: Vec<_> = all.iter().filter(fits).map(|(record, _)| record).collect();
    match found[..] {
        [record] => Ok(record.clone()),
        [] => Err(
            Failure::new(format_args!("no machine is attached as {wanted:?}")).hint(
                "give a name or a target from `devvm list`; Vagrant's go by `vagrant destroy`",
            ),
        ),
        _ => {
            let names: Vec<_> = found.into_iter().map(name).collect();
            Err(
                Failure::new(format_args!("{wanted} fits several machines")).hint(format_args!(
                    "give one of their names: {}",
                    names.join(", ")
                )),
            )
        }
    }
}

fn all(home: &Home) -> Result<Vec<(MachineRecord, Attachment)>> {
    let with_attachment = |record: MachineRecord| {
        let attachment = record.attached.clone()?;
        Some((record, attachment))
    };
    let records = MachineRecord::all(home)?;
    Ok(records.into_iter().filter_map(with_attachment).collect())
}
