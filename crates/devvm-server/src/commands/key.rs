//! `devvm-server key`

use devvm_local::{Result, terminal};
use devvm_protocol::GroupName;
use serde::Serialize;

use crate::clock::minute;
use crate::registry::Registry;
use crate::store::KeyRecord;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new service key for a group of server.toml
    Add { group: GroupName },
    /// Show the keys' ids and states
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop a key from admitting anyone new; its logins live on
    Retire {
        /// From `key list`
        id: String,
    },
    /// Stop a key, and end its logins
    Revoke {
        /// From `key list`
        id: String,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    key: KeyRecord,
    state: &'static str,
}

pub async fn run(registry: &Registry, command: Command) -> Result<()> {
    match command {
        Command::Add { group } => {
            let key = registry.add_key(&group).await?;
            let id = key.digest().short();
            terminal::note(format_args!(
                "Service key {id} of group {group}, shown only this once:"
            ));
            terminal::print(key.expose())?;
        }
        Command::List { json } => list(registry, json).await?,
        Command::Retire { id } => {
            let KeyRecord { id, group, .. } = registry.retire_key(&id).await?;
            terminal::note(format_args!("Retired key {id} of group {group}. Its logins live on."));
        }
        Command::Revoke { id } => {
            let KeyRecord { id, group, .. } = registry.revoke_key(&id).await?;
            terminal::note(format_args!("Revoked key {id} of group {group}, and its logins."));
            terminal::note("Its VMs are still on the master: see `vm list` and `vm remove`.");
        }
    }
    Ok(())
}

async fn list(registry: &Registry, json: bool) -> Result<()> {
    let listed = |key: KeyRecord| {
        let state = match (key.revoked_at, key.retired_at) {
            (Some(_), _) => "revoked",
            (_, Some(_)) => "retired",
            _ => "active",
        };
        Listed { key, state }
    };
    let keys: Vec<_> = registry.keys().await?.into_iter().map(listed).collect();
    if json {
        return terminal::json(&keys);
    }
    let rows = keys.into_iter().map(|Listed { key, state }| {
        [key.id, key.group.to_string(), state.to_owned(), minute(key.created_at)]
    });
    terminal::table(["ID", "GROUP", "STATE", "CREATED"], rows)
}
