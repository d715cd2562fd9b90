//! `devvm-server person`

mod list;
mod remove;
mod ways_back;

use devvm_local::terminal::{self, Consent};
use devvm_local::{Failure, Result};
use devvm_protocol::Label;

use crate::app::Registry;
use crate::model::{Operator, Owner, PersonKind};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show everyone. Each login with a shared key is a person by itself
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show one person's logins, keys and VMs
    Show {
        /// Or an id, from `person list`
        name: Label,
        /// Print JSON
        #[arg(long)]
        json: bool,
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

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    let find = async |name: Label| {
        let found = registry.identity.people.find(&operator, &name).await?;
        found.ok_or_else(|| {
            Failure::new(format_args!("nobody has the name or id {name}")).hint(
                "`person list` shows everyone; `vm list --owner NAME` also finds VMs that have no login",
            )
        })
    };
    match command {
        Command::List { json } => list::all(registry, &operator, json).await,
        Command::Show { name, json } => {
            list::one(registry, &operator, find(name).await?, json).await
        }
        Command::Remove { name, consent } => {
            remove::run(registry, &operator, find(name).await?, &consent).await
        }
        Command::Allow { name } => allow(registry, &operator, find(name).await?).await,
    }
}

async fn allow(registry: &Registry, operator: &Operator, owner: Owner) -> Result<()> {
    let name = terminal::name(owner.name(), owner.is_verified());
    let person = match owner {
        Owner::Person(person) if person.removed_at.is_some() => person,
        _ => {
            terminal::note(format_args!("Nothing to undo: no removal refuses {name}."));
            return Ok(());
        }
    };
    registry.identity.people.allow(operator, &person).await?;
    terminal::note(match person.kind {
        PersonKind::PersonalKey => {
            format!("{name} may have a key again. Give them one with `key add`.")
        }
        PersonKind::Aws | PersonKind::Sso => format!("{name} may sign in again."),
    });
    Ok(())
}
