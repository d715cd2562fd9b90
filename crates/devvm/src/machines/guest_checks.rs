//! The doctor's last two links, the minion and its highstate. Each guest that runs is asked, and
//! for the others the server's last report must do.

use devvm_client::doctor::{AtLink, CheckResult, Doctor, Link};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;
use devvm_protocol::health::{Health, ListedVm};
use serde::Deserialize;

use super::focus::Focus;
use crate::guest::Guest;
use crate::state::MachineRecord;
use crate::tools::{Location, Locator, Machine};

/// What `devvm-agent status --json` prints. A link is text here, since a newer agent may name one
/// that this program lacks.
#[derive(Deserialize)]
struct Status {
    /// Absent if the guest is not enrolled.
    id: Option<VmId>,
    checks: Vec<Check>,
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
    focus: &Focus,
    listed: &[ListedVm],
) -> CheckResult {
    let locator = Locator::default();
    let mut asked = Vec::new();
    for record in machines {
        let (Location::Found(machine), Some(id)) = (locator.locate(record), &record.vm) else {
            continue;
        };
        let Some(status) = ask(doctor, record, machine) else {
            continue;
        };
        let checks = status.and_then(|status| check_minion(doctor, record, id, status));
        let checks = checks.context(format_args!("{id} is not well"));
        let checks = focus.weigh(doctor, Some(record.id()), checks.at(Link::Minion))?;
        asked.push((record, checks.unwrap_or_default()));
    }
    if asked.is_empty() {
        doctor.skip(Link::Minion, "none of your VMs is running here");
    }
    for vm in listed {
        if (asked.iter()).all(|(record, _)| record.vm.as_ref() != Some(&vm.vm.id)) {
            warn_if_unwell(doctor, vm);
        }
    }
    for (record, checks) in asked {
        for check in checks.iter().filter(|check| check.link == "highstate") {
            let result = check.repeat(doctor, Link::Highstate);
            focus.weigh(doctor, Some(record.id()), result)?;
        }
    }
    Ok(())
}

/// `None` if the machine is not running, or its tool cannot reach it. The inner `None` is for a
/// guest without an agent.
fn ask(
    doctor: &mut Doctor,
    record: &MachineRecord,
    machine: Box<dyn Machine>,
) -> Option<Result<Option<Status>>> {
    let name = record.description();
    if !machine.is_running() {
        if record.attached.is_some() {
            let why = machine.refresh().err();
            let why = why.map_or("it is not running".to_owned(), |why| why.to_string());
            doctor.skip(Link::Minion, format_args!("cannot ask {name}: {why}"));
        }
        return None;
    }
    let status = Guest::of(machine, record.attached.as_ref()).status();
    if status.is_ok() || record.attached.is_some() {
        return Some(status);
    }
    // Vagrant's index is only a cache, so Vagrant looks again before the guest is blamed.
    let running = || match Locator::default().locate(record) {
        Location::Found(machine) if machine.is_running() => Some(machine),
        _ => None,
    };
    if let Err(failure) = running()?.refresh() {
        let hint = "if its Vagrantfile has lost that name, put the name back, and `vagrant destroy` \
                    the machine if it is to go";
        let failure = failure.within(format_args!("Vagrant cannot tell how {name} is"));
        doctor.warn(Link::Minion, &failure.hint(hint));
        return None;
    }
    running().map(|_| status)
}

/// Fails with the guest's own first broken link, unless that is its highstate. Returns all links.
fn check_minion(
    doctor: &mut Doctor,
    record: &MachineRecord,
    id: &VmId,
    status: Option<Status>,
) -> Result<Vec<Check>> {
    let join_again = match record.attached {
        Some(_) => "run `devvm attach` again",
        None => "run `vagrant up`",
    };
    let status = status.ok_or_else(|| Failure::new("its guest has no agent").hint(join_again))?;
    if let Some(other) = status.id.as_ref().filter(|other| *other != id) {
        return Err(Failure::new(format_args!("its guest is now {other}")).hint(join_again));
    }
    let find = |fits: fn(&Check) -> bool| status.checks.iter().find(|check| fits(check));
    if let Some(broken) = find(|it| it.ok == Some(false) && it.link != "highstate") {
        return Err(Failure::new(&broken.detail).hint(match &broken.hint {
            Some(hint) => format!("the guest says: {hint}"),
            None => join_again.to_owned(),
        }));
    }
    match find(|it| it.link == "minion" && it.ok.is_none()) {
        Some(unsure) => unsure.note(doctor, Link::Minion, &format!("{id}: {}", unsure.detail)),
        None => doctor.pass(
            Link::Minion,
            format_args!("the master answers the test.ping of {id}"),
        ),
    }
    Ok(status.checks)
}

impl Check {
    /// Makes the guest's check the doctor's own. Its words name the VM.
    fn repeat(&self, doctor: &mut Doctor, link: Link) -> CheckResult {
        match self.ok {
            Some(true) => doctor.pass(link, &self.detail),
            None => self.note(doctor, link, &self.detail),
            Some(false) => {
                let hint = self.hint.as_deref().unwrap_or_default();
                return Err(Failure::new(&self.detail).hint(hint)).at(link);
            }
        }
        Ok(())
    }

    /// For a check that was skipped, or is a warning.
    fn note(&self, doctor: &mut Doctor, link: Link, detail: &str) {
        match &self.hint {
            Some(hint) => doctor.warn(link, &Failure::new(detail).hint(hint)),
            None => doctor.skip(link, detail),
        }
    }
}

/// Only a warning, since the guest itself could not be asked.
fn warn_if_unwell(doctor: &mut Doctor, listed: &ListedVm) {
    let Some(reason) = &listed.reason else {
        return;
    };
    let what = format!("{}: {reason}", listed.vm.id);
    let link = match listed.health {
        Health::HighstateFailed | Health::NotConfigured => Link::Highstate,
        Health::Offline => return doctor.skip(Link::Minion, what),
        health if health.is_unwell() => Link::Minion,
        _ => return,
    };
    if let Some(step) = &listed.next_step {
        doctor.warn(link, &Failure::new(what).hint(step));
    }
}
