//! `devvm-server login`

use devvm_local::{Result, terminal};
use serde::Serialize;

use crate::clock::minute;
use crate::registry::Registry;
use crate::store::LoginRecord;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the logins that are in force, or that still have VMs
    List {
        /// All that ever were
        #[arg(long)]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a login, and its VMs' renewals
    Revoke {
        /// From `login list`
        id: String,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    login: LoginRecord,
    state: &'static str,
    vms: u32,
}

pub async fn run(registry: &Registry, command: Command) -> Result<()> {
    match command {
        Command::List { all, json } => list(registry, all, json).await,
        Command::Revoke { id } => {
            let (LoginRecord { id, owner, key_id, .. }, vms) = registry.revoke_login(&id).await?;
            terminal::note(format_args!("Revoked login {id} of {owner}."));
            for vm in vms {
                terminal::note(format_args!(
                    "{} can no longer renew; `vm remove` ends it now.",
                    vm.id
                ));
            }
            terminal::note(match key_id {
                Some(id) => {
                    format!("Whoever has service key {id} can log in again, until you retire it.")
                }
                None => {
                    "They can log in again, for as long as `aws_identities` lists them.".to_owned()
                }
            });
            Ok(())
        }
    }
}

async fn list(registry: &Registry, all: bool, json: bool) -> Result<()> {
    let listed = |(login, vms): (LoginRecord, u32)| {
        let state = match (login.revoked_at, login.logged_out_at) {
            (Some(_), _) => "revoked",
            _ if registry.is_unmapped(&login) => "unmapped",
            (_, Some(_)) => "logged_out",
            _ => "active",
        };
        (all || state == "active" || vms > 0).then_some(Listed { login, state, vms })
    };
    let logins: Vec<_> = registry.logins().await?.into_iter().filter_map(listed).collect();
    if json {
        return terminal::json(&logins);
    }
    let rows = logins.into_iter().map(|Listed { login, state, vms }| {
        let LoginRecord { id, owner, group, key_id, aws_arn, created_at, .. } = login;
        [
            id,
            owner.to_string(),
            terminal::yes_or_no(aws_arn.is_some()),
            group.to_string(),
            state.into(),
            vms.to_string(),
            terminal::or_dash(key_id),
            minute(created_at),
        ]
    });
    terminal::table(["ID", "OWNER", "VERIFIED", "GROUP", "STATE", "VMS", "KEY", "CREATED"], rows)
}
