//! `devvm list`

use devvm_client::Client;
use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Failure, Listing, Result};
use devvm_protocol::health::ListedVm;
use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, VmId};

use crate::login::{CallError, Session, lookup};
use crate::machines::{Inventory, Presence, Row};
use crate::state::{Home, Login, WebhookKey};

#[derive(clap::Args)]
pub struct Args {
    /// Everyone's VMs, in the groups of which you are a lead or a viewer
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let Inventory {
        rows,
        mut unanswered,
        answered,
    } = Inventory::take(home)?;
    let logins = Login::all(home, None, None)?;
    let has_webhook =
        !WebhookKey::all(home, None, None)?.is_empty() || rows.iter().any(|row| row.by_webhook);
    if rows.is_empty() && !has_webhook && logins.is_empty() {
        return Err(lookup::not_logged_in());
    }
    if args.all {
        unanswered.extend(print_everyones(rows, &answered, logins.len(), args.json)?);
    } else if args.json {
        terminal::json(&rows)?;
    } else {
        let header = [
            "ID", "GROUP", "STATE", "WHERE", "PROJECT", "MACHINE", "AGE", "HEALTH",
        ];
        terminal::table(header, rows.iter().map(cells))?;
        let notes = rows.iter().flat_map(|row| [advice(row), doubt(row)]);
        notes.flatten().for_each(terminal::note);
    }

    if has_webhook {
        terminal::note(
            "The webhook cannot be asked, so its VMs are shown from this host's own records.",
        );
    }

    // An outage is only a warning, since it passes by itself. A refusal fails the command.
    let mut result = Ok(());
    for (group, error) in unanswered {
        let is_refusal = !matches!(error, CallError::Unavailable(_));
        let failure = Failure::from(error).within(format_args!(
            "showing only what this host knows of group {group}"
        ));
        if is_refusal && result.is_ok() {
            result = Err(failure)
        } else {
            failure.warn()
        }
    }
    result
}

/// Prints the groups a page at a time, and then those of the `own` rows that were not among them.
/// Returns the groups that could not be read to their end.
fn print_everyones(
    mut own: Vec<Row>,
    answered: &[Login],
    logins: usize,
    json: bool,
) -> Result<Vec<(GroupName, CallError)>> {
    let header = [
        "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "COMPUTER", "PROJECT", "MACHINE", "AGE",
        "SEEN", "HEALTH",
    ];
    let mut listing = Listing::new(header, json);
    let (mut refusals, mut unanswered) = (Vec::new(), Vec::new());
    for login in answered {
        let Session { client, token, .. } = Session::open(login.clone(), Client::TIMEOUT)?;
        let mut last = None;
        loop {
            let page = match client.group_vms(&token, last.as_ref()) {
                Ok(page) => page.vms,
                Err(error) if last.is_some() || error.is_outage() => {
                    break unanswered.push((login.membership.group.clone(), error.into()));
                }
                Err(error) => break refusals.push(Failure::from(error)),
            };
            let Some(listed) = page.last() else { break };
            last = Some(listed.vm.id.clone());
            // A row of one's own also knows whether this host has the machine.
            let row = |listed: ListedVm| {
                let at = own
                    .iter()
                    .position(|row| row.id.as_ref() == Some(&listed.vm.id));
                at.map_or_else(|| Row::from_server(listed, login), |at| own.remove(at))
            };
            listing.add(&Vec::from_iter(page.into_iter().map(row)), cells_with_owner)?;
        }
    }
    if let Some(refusal) = refusals.first().filter(|_| refusals.len() == logins) {
        return Err(refusal.clone().within("cannot show everyone's VMs"));
    }
    for refusal in refusals {
        refusal
            .within("showing only your own VMs of one group")
            .warn();
    }
    listing.add(&own, cells_with_owner)?;
    listing.end()?;
    Ok(unanswered)
}

fn cells(row: &Row) -> [String; 8] {
    [
        or_dash(row.id.as_ref()),
        row.group.to_string(),
        row.state.to_string(),
        match &row.computer {
            Some(name) if row.presence == Presence::Elsewhere => format!("elsewhere ({name})"),
            _ => row.presence.words().to_owned(),
        },
        or_dash(row.place()),
        or_dash(row.name.as_ref()),
        age(row.created_at),
        row.health.to_string(),
    ]
}

fn cells_with_owner(row: &Row) -> [String; 11] {
    [
        or_dash(row.id.as_ref()),
        row.group.to_string(),
        row.state.to_string(),
        row.owner.to_string(),
        terminal::yes_or_no(row.verified),
        or_dash(row.computer.as_ref()),
        or_dash(row.place()),
        or_dash(row.name.as_ref()),
        age(row.created_at),
        or_dash(row.seen_at.map(age)),
        row.health.to_string(),
    ]
}

fn advice(row: &Row) -> Option<String> {
    let id = row.id.as_ref()?;
    if row.presence == Presence::Gone {
        return Some(format!(
            "{id} is gone from its provider. `devvm prune` removes its key."
        ));
    }
    if !row.health.is_unwell() && row.cause.is_none() {
        return None;
    }
    let trouble = trouble(id, row)?;
    Some(match &row.next_step {
        Some(step) => format!("{trouble}. What to do: {step}."),
        None => format!("{trouble}."),
    })
}

fn doubt(row: &Row) -> Option<String> {
    let (id, why) = (
        row.id.as_ref()?,
        row.doubt.filter(|_| row.place().is_some())?,
    );
    Some(format!("Cannot tell whether {id} exists: {why}."))
}

fn trouble(id: &VmId, row: &Row) -> Option<String> {
    Some(match &row.cause {
        None => format!("{id}: {}", row.reason.as_ref()?),
        Some(cause) if row.is_banned => format!("{id} is {cause}"),
        Some(cause) if row.state == VmState::Removed => {
            format!("{id} has no key any more: {cause}")
        }
        Some(cause) => format!("{id} has lapsed: {cause}"),
    })
}
