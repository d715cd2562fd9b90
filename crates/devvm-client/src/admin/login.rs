//! `login`

use devvm_local::terminal::{self, Consent, minute, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::admin::{ListedLogin, Target};

use super::ending::end;
use super::output::{Format, print_pages};
use crate::server::Administration;

const HEADER: [&str; 9] = [
    "ID", "OWNER", "VERIFIED", "COMPUTER", "GROUP", "STATE", "VMS", "KEY", "CREATED",
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the logins that are in force, or that still have VMs
    List {
        /// Ended ones too
        #[arg(long)]
        all: bool,
    },
    /// End a login that has leaked, and take its VMs off the master
    Revoke {
        /// From `login list`
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(server: &impl Administration, command: Command, Format { json }: Format) -> Result<()> {
    match command {
        Command::List { all } => {
            print_pages(HEADER, cells, json, |after| server.logins(all, after))
        }
        Command::Revoke { id, consent } => {
            let id = id
                .parse()
                .map_err(|why| Failure::new(why).hint("`login list` shows the ids"))?;
            end(server, Target::Login(id), &consent, json)
        }
    }
}

fn cells(login: &ListedLogin) -> [String; 9] {
    [
        login.id.to_string(),
        login.owner.to_string(),
        terminal::yes_or_no(login.verified),
        or_dash(login.computer.as_ref()),
        login.group.to_string(),
        login.state.clone(),
        login.vms.to_string(),
        or_dash(login.key_id.as_ref()),
        minute(login.created_at),
    ]
}
