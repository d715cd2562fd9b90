//! `person`

use devvm_local::Result;
use devvm_local::terminal::{self, Consent, minute, or_dash};
use devvm_local::vm_table::print_vms;
use devvm_protocol::admin::{ListedPerson, LoginOfPerson, PersonWithVms, Target};
use devvm_protocol::{GroupName, Label};

use super::ending::end;
use super::output::{Format, print_outcome, print_pages};
use crate::server::Administration;

const HEADER: [&str; 8] = [
    "ID", "NAME", "VERIFIED", "BY", "STATE", "GROUPS", "VMS", "SINCE",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show everyone. Each login with a shared key is a person by itself
    List,
    /// Show one person's logins, keys and VMs
    Show {
        /// Or an id, from `person list`
        name: Label,
    },
    /// Revoke someone's logins and personal keys, remove their VMs, and refuse their sign-in
    Remove {
        /// Or an id, from `person list`
        name: Label,
        #[command(flatten)]
        consent: Consent,
    },
    /// Let someone who was removed sign in again
    Allow {
        /// Or an id, from `person list`
        name: Label,
    },
}

pub fn run(server: &impl Administration, command: Command, Format { json }: Format) -> Result<()> {
    match command {
        Command::List => print_pages(HEADER, cells, json, |after| server.people(after)),
        Command::Show { name } if json => terminal::json(&server.person(&name)?.person),
        Command::Show { name } => show(&server.person(&name)?),
        Command::Remove { name, consent } => end(server, Target::Person(name), &consent, json),
        Command::Allow { name } => {
            let allowed = server.allow_person(&name)?;
            print_outcome(&allowed, &allowed.notes, json)
        }
    }
}

fn show(
    PersonWithVms {
        person,
        provider_says,
        vms,
    }: &PersonWithVms,
) -> Result<()> {
    terminal::table(HEADER, [cells(&person.listed)])?;
    provider_says.iter().try_for_each(terminal::say)?;
    for id in &person.keys {
        terminal::print(format_args!("Personal key {id}"))?;
    }
    terminal::print("")?;
    let login_cells = |login: &LoginOfPerson| {
        [
            login.id.to_string(),
            or_dash(login.computer.as_ref()),
            login.group.to_string(),
            login.state.clone(),
            minute(login.created_at),
        ]
    };
    terminal::table(
        ["LOGIN", "COMPUTER", "GROUP", "STATE", "CREATED"],
        person.logins.iter().map(login_cells),
    )?;
    terminal::print("")?;
    print_vms(vms, false)?;
    if let older @ 1.. = person.vm_ids.len().saturating_sub(vms.len()) {
        let older = terminal::count(older, "older VM");
        terminal::note(format_args!(
            "This leaves out {older}. --json has every id."
        ));
    }
    Ok(())
}

fn cells(person: &ListedPerson) -> [String; 8] {
    let groups = &person.groups;
    [
        person.id.clone(),
        person.name.to_string(),
        terminal::yes_or_no(person.verified),
        person.by.replace('_', " "),
        person.state.clone(),
        or_dash((!groups.is_empty()).then(|| GroupName::join(groups, ","))),
        person.vms.to_string(),
        minute(person.created_at),
    ]
}
