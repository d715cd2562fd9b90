//! `devvm show`

use devvm_local::{Context, Result, terminal, vm_details};
use devvm_protocol::health::VmDetails;
use serde_json::json;

use crate::login::Session;
use crate::machines::{applying, choice};
use crate::state::{Home, MachineRecord};
use crate::states;

#[derive(clap::Args)]
pub struct Args {
    /// One of your VMs, or as a lead or a viewer any of your group. In a project, also a machine's
    /// name, or nothing if there is only one
    id: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let id = choice::vm(home, args.id.as_deref())?;
    let answer = Session::call_about(home, &id, |session| {
        session.client.vm_details(&session.token, &id)
    });
    let details = answer.context(format_args!("cannot show {id}"))?;
    let causes = first_causes(home, &details).unwrap_or_else(|failure| {
        failure
            .within("cannot ask the guest why its last run has failed")
            .warn();
        Vec::new()
    });
    if !args.json {
        return vm_details::print(&details, &causes);
    }
    let mut printed = json!(details);
    if !causes.is_empty() {
        printed["first_causes"] = json!(causes);
    }
    terminal::json(&printed)
}

/// The server is never told these, so only the computer that has the machine can show them.
fn first_causes(home: &Home, details: &VmDetails) -> Result<Vec<String>> {
    let may_have_failed = (details.listed.report.as_ref()).is_some_and(|report| {
        !report.halted
            && (report.own_states || report.highstate.as_ref().is_some_and(|it| !it.has_passed()))
    });
    let is_its = |record: &MachineRecord| record.vm.as_ref() == Some(&details.listed.vm.id);
    let failures = match MachineRecord::all(home)?.into_iter().find(is_its) {
        Some(record) if may_have_failed => applying::last_failures(home, &record)?,
        _ => None,
    };
    Ok(failures
        .as_ref()
        .map(states::first_causes)
        .unwrap_or_default())
}
