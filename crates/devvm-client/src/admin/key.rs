//! `key`

use std::num::NonZeroU32;

use devvm_local::terminal::{self, Consent, minute, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::admin::{AddedKey, ListedKey, NewKey, Target};
use devvm_protocol::{GroupName, KeyId, Label, Period};

use super::ending::end;
use super::output::{Format, print_outcome, print_pages};
use crate::server::Administration;

const HEADER: [&str; 7] = [
    "ID",
    "GROUP",
    "STATE",
    "CREATED",
    "EXPIRES",
    "USES LEFT",
    "PERSON",
];

/// `More` has the options of `add` that only one of the programs has.
#[derive(clap::Subcommand)]
pub enum Command<More: clap::Args> {
    /// Print a new service key for a group of server.toml
    Add {
        #[command(flatten)]
        terms: Terms,
        #[command(flatten)]
        more: More,
    },
    /// Show the keys' ids and states
    List,
    /// Stop a key from admitting anyone new; its logins live on
    Retire {
        /// From `key list`
        id: String,
    },
    /// Stop a key that has leaked: end its logins, and take its VMs off the master
    Revoke {
        /// From `key list`
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(clap::Args)]
pub struct Terms {
    /// A personal key can serve several
    #[arg(value_name = "GROUP", required = true)]
    groups: Vec<GroupName>,
    /// Make it this person's own key, which vouches for their name
    #[arg(long, value_name = "NAME")]
    person: Option<Label>,
    /// Let it admit nobody new after this long, such as 7d
    #[arg(long, value_name = "LENGTH")]
    expires: Option<Period>,
    /// Let it serve only this many logins and direct joins
    #[arg(long, value_name = "N")]
    uses: Option<NonZeroU32>,
}

impl From<Terms> for NewKey {
    fn from(
        Terms {
            groups,
            person,
            expires,
            uses,
        }: Terms,
    ) -> Self {
        Self {
            groups,
            person,
            expires,
            uses,
        }
    }
}

pub fn run(
    server: &impl Administration,
    command: Command<impl clap::Args>,
    Format { json }: Format,
) -> Result<()> {
    match command {
        Command::Add { terms, .. } => print_added(&server.add_key(&terms.into())?, json),
        Command::List => print_pages(HEADER, cells, json, |after| server.keys(after)),
        Command::Retire { id } => {
            let retired = server.retire_key(&parse_id(&id)?)?;
            print_outcome(&retired, &retired.notes, json)
        }
        Command::Revoke { id, consent } => end(server, Target::Key(parse_id(&id)?), &consent, json),
    }
}

fn print_added(added: &AddedKey, json: bool) -> Result<()> {
    let ListedKey {
        id, groups, person, ..
    } = &added.listed;
    let groups = GroupName::in_words(groups);
    let whose = person
        .as_ref()
        .map(|name| format!(" for {name}"))
        .unwrap_or_default();
    terminal::note(format_args!(
        "Service key {id} of {groups}{whose}, shown only this once:"
    ));
    match json {
        true => terminal::json(added),
        false => terminal::print(added.key.expose()),
    }
}

fn parse_id(text: &str) -> Result<KeyId> {
    text.parse()
        .map_err(|why| Failure::new(why).hint("`key list` shows the ids"))
}

fn cells(key: &ListedKey) -> [String; 7] {
    [
        key.id.to_string(),
        GroupName::join(&key.groups, ","),
        key.state.clone(),
        minute(key.created_at),
        or_dash(key.expires_at.map(minute)),
        or_dash(key.uses_left),
        or_dash(key.person.as_ref()),
    ]
}
