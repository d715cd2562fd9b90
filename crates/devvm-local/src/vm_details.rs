//! One VM in full, as `devvm show` and `devvm-server vm show` print it.

use devvm_protocol::health::{HistoryEntry, ListedVm, VmDetails};
use devvm_protocol::message::KeyState;
use devvm_protocol::report::{Highstate, Report};
use jiff::Timestamp;

use crate::Result;
use crate::terminal::{self, age, or_dash};

/// `--json` has the rest.
const MOST_EVENTS: usize = 20;

/// Names with their values.
pub type Facts = Vec<(&'static str, String)>;

/// `causes` say why the last run of states has failed, each in one line or more.
pub fn print(details: &VmDetails, causes: &[String]) -> Result<()> {
    for (name, value) in facts(details) {
        terminal::say(format_args!("{name:<18}{value}"))?;
    }
    for (number, line) in causes.iter().flat_map(|cause| cause.lines()).enumerate() {
        let name = if number == 0 { "first cause" } else { "" };
        terminal::say(format_args!("{name:<18}{line}"))?;
    }
    if details.history.is_empty() {
        return Ok(());
    }
    terminal::print("")?;
    let latest = details.history.iter().take(MOST_EVENTS);
    terminal::table(["TIME", "WHAT", "BY", "DETAIL"], latest.map(cells))
}

fn facts(details: &VmDetails) -> Facts {
    let ListedVm {
        vm,
        health,
        health_since,
        reason,
        next_step,
        report,
        ..
    } = &details.listed;
    let mut facts = vec![
        ("id", vm.id.to_string()),
        ("state", vm.state.to_string()),
        ("health", health.to_string()),
    ];
    facts.extend(health_since.map(|since| ("since", ago(since))));
    facts.extend(reason.clone().map(|reason| ("why", reason)));
    facts.extend(next_step.clone().map(|step| ("next step", step)));
    facts.extend([
        ("key on master", key_in_words(details.key).to_owned()),
        ("owner", terminal::name(&vm.owner, vm.verified)),
        ("group", vm.group.to_string()),
        ("computer", or_dash(vm.computer.as_ref())),
        ("project", or_dash(vm.project.as_ref())),
        ("machine", or_dash(vm.name.as_ref())),
        ("enrolled", ago(vm.created_at)),
        ("last seen", vm.seen_at.map_or("never".to_owned(), ago)),
    ]);
    facts.extend(report.iter().flat_map(report_facts));
    facts
}

pub fn report_facts(report: &Report) -> Facts {
    let minion = match (report.minion_running, report.minion_connected) {
        _ if report.halted => "halted with the VM",
        (Some(true), Some(true)) => "running and connected",
        (Some(true), Some(false)) => "running, and not connected",
        (Some(true), None) => "running",
        (Some(false), _) => "not running",
        (None, _) => "the agent cannot tell",
    };
    let mut facts = vec![("minion", minion.to_owned())];
    match &report.highstate {
        Some(highstate) => facts.extend(highstate_facts(highstate)),
        None => facts.push(("last highstate", "none since it joined".to_owned())),
    }
    if report.own_states {
        let since = "its developer's own states or pillar, with `devvm apply`";
        facts.push(("last set up from", since.to_owned()));
    }
    let salt = report
        .salt_warning
        .as_ref()
        .or(report.salt_version.as_ref());
    facts.extend([
        ("system", or_dash(report.system.as_ref())),
        ("Salt", or_dash(salt)),
        ("agent", or_dash(report.agent_version.as_ref())),
    ]);
    facts
}

fn highstate_facts(highstate: &Highstate) -> Facts {
    let verdict = format!("{}, {}", ago(highstate.at), highstate.summary());
    let mut facts = vec![("last highstate", verdict)];
    for (name, value) in [
        ("saltenv", &highstate.saltenv),
        ("pillarenv", &highstate.pillarenv),
    ] {
        facts.extend(value.as_ref().map(|value| (name, value.to_string())));
    }
    facts
}

pub fn key_in_words(key: Option<KeyState>) -> &'static str {
    match key {
        Some(KeyState::Accepted) => "accepted",
        Some(KeyState::Missing) => "none",
        Some(KeyState::Rejected) => "rejected",
        Some(KeyState::Replaced) => "another key is accepted under this id",
        _ => "the master cannot be asked",
    }
}

fn ago(moment: Timestamp) -> String {
    format!("{} ago", age(moment))
}

fn cells(entry: &HistoryEntry) -> [String; 4] {
    [
        format!("{:.0}", entry.at),
        entry.what.clone(),
        entry.by.clone(),
        or_dash(entry.detail.as_ref()),
    ]
}
