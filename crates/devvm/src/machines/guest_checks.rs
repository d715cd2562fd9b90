//! The doctor's last two links, the minion and its highstate. Each guest that runs is asked, and
//! for the others the server's last report must do.

use devvm_client::doctor::{AtLink, CheckResult, Doctor, Link};
use devvm_local::{Context, Failure};
use devvm_protocol::VmId;
use devvm_protocol::health::{Health, ListedVm};
use devvm_protocol::report::Report;
use serde::Deserialize;

use crate::guest::Guest;
use crate::state::MachineRecord;
use crate::tools::{Location, Locator};

/// What `devvm-agent status --json` prints. A link is text here, since a newer agent may name one
/// that this program lacks.
#[derive(Deserialize)]
struct Status {
    /// Absent if the guest is not enrolled.
    id: Option<VmId>,
    checks: Vec<Check>,
    /// Absent if the guest is not enrolled.
    report: Option<Report>,
}

#[derive(Deserialize)]
struct Check {
    link: String,
    ok: Option<bool>,
    detail: String,
    hint: Option<String>,
}

pub fn walk(
    doctor: &mut Doctor,
    machines: &[MachineRecord],
    locator: &Locator,
    listed: &[ListedVm],
) -> CheckResult {
    let mut asked = Vec::new();
    for record in machines {
        let (Location::Found(machine), Some(id)) = (locator.locate(record), &record.vm) else {
            continue;
        };
        if machine.is_running() {
            let guest = Guest::of(machine, record.attached.as_ref());
            asked.push((id, ask(doctor, record, id, &guest)?));
        } else if record.attached.is_some() {
            let name = record.description();
            doctor.skip(Link::Minion, format_args!("{name} is off, or out of reach"));
        }
    }
    if asked.is_empty() {
        doctor.skip(Link::Minion, "none of your VMs is running here");
    }
    for vm in listed {
        if asked.iter().all(|(id, _)| **id != vm.vm.id) {
            warn_if_unwell(doctor, vm);
        }
    }
    for (id, report) in asked {
        doctor.highstate_has_passed(id, &report)?;
    }
    Ok(())
}

/// Fails with the guest's own first broken link, unless that is its highstate.
fn ask(
    doctor: &mut Doctor,
    record: &MachineRecord,
    id: &VmId,
    guest: &Guest,
) -> CheckResult<Report> {
    let remedy = match record.attached {
        Some(_) => "run `devvm attach` again",
        None => "run `vagrant up`",
    };
    let check = || {
        let status: Status = guest.status().map_err(|failure| failure.hint(remedy))?;
        if let Some(other) = status.id.as_ref().filter(|other| *other != id) {
            return Err(Failure::new(format_args!("its guest is now {other}")).hint(remedy));
        }
        let mut checks = status.checks.iter();
        let Some(broken) = checks.find(|it| it.ok == Some(false) && it.link != "highstate") else {
            return Ok(status);
        };
        Err(Failure::new(&broken.detail).hint(match &broken.hint {
            Some(hint) => format!("the guest says: {hint}"),
            None => remedy.to_owned(),
        }))
    };
    let status = check().context(format_args!("{id} is not well"));
    let Status { checks, report, .. } = status.at(Link::Minion)?;
    match checks
        .iter()
        .find(|it| it.link == "minion" && it.ok.is_none())
    {
        Some(skipped) => doctor.skip(Link::Minion, format_args!("{id}: {}", skipped.detail)),
        None => doctor.pass(
            Link::Minion,
            format_args!("the master answers the test.ping of {id}"),
        ),
    }
    Ok(report.unwrap_or_default())
}

/// Only a warning, since the VM may have been halted on purpose.
fn warn_if_unwell(doctor: &mut Doctor, listed: &ListedVm) {
    let link = match listed.health {
        Health::HighstateFailed => Link::Highstate,
        health if health.is_unwell() => Link::Minion,
        _ => return,
    };
    if let (Some(reason), Some(step)) = (&listed.reason, &listed.next_step) {
        let warning = Failure::new(format_args!("{}: {reason}", listed.vm.id));
        doctor.warn(link, &warning.hint(step));
    }
}
