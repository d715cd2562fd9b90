//! `devvm list`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::VmId;
use devvm_protocol::message::VmState;

use crate::login::{CallError, lookup};
use crate::machines::{Inventory, Presence, Row, Scope};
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
    let scope = if args.all {
        Scope::WholeGroups
    } else {
        Scope::Own
    };
    let Inventory {
        rows,
        unanswered,
        refusals,
    } = Inventory::take(home, scope)?;
    let logins = Login::all(home, None, None)?;
    if let Some(refusal) = refusals.first().filter(|_| refusals.len() == logins.len()) {
        return Err(refusal.clone().within("cannot show everyone's VMs"));
    }
    for refusal in refusals {
        refusal
            .within("showing only your own VMs of one group")
            .warn();
    }
    let has_webhook =
        !WebhookKey::all(home, None, None)?.is_empty() || rows.iter().any(|row| row.by_webhook);
    if rows.is_empty() && !has_webhook && logins.is_empty() {
        return Err(lookup::not_logged_in());
    }
    if args.json {
        terminal::json(&rows)?;
    } else if args.all {
        let header = [
            "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "COMPUTER", "PROJECT", "MACHINE", "AGE",
            "SEEN", "HEALTH",
        ];
        terminal::table(header, rows.iter().map(cells_with_owner))?;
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
