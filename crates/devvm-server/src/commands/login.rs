//! `devvm-server login`

use devvm_local::terminal::{self, Consent};
use devvm_local::{Failure, Listing, Result};
use devvm_protocol::{Arn, GroupName, KeyId, Label, LoginId};
use jiff::Timestamp;
use serde::Serialize;

use super::ending;
use crate::app::Registry;
use crate::clock::minute;
use crate::model::{LoginRecord, Operator, PersonId};
use crate::store::VmFilter;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the logins that are in force, or that still have VMs
    List {
        /// Ended ones too
        #[arg(long)]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// End a login that has leaked, and take its VMs off the master
    Revoke {
        /// From `login list`
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Serialize)]
struct Listed {
    id: LoginId,
    key_id: Option<KeyId>,
    aws_arn: Option<Arn>,
    group: GroupName,
    owner: Label,
    verified: bool,
    person_id: Option<PersonId>,
    created_at: Timestamp,
    logged_out_at: Option<Timestamp>,
    revoked_at: Option<Timestamp>,
    state: &'static str,
    vms: u32,
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    match command {
        Command::List { all, json } => list(registry, &operator, all, json).await,
        Command::Revoke { id, consent } => {
            let id = id
                .parse()
                .map_err(|why| Failure::new(why).hint("`devvm-server login list` shows the ids"))?;
            revoke(registry, &operator, &id, &consent).await
        }
    }
}

async fn revoke(
    registry: &Registry,
    operator: &Operator,
    id: &LoginId,
    consent: &Consent,
) -> Result<()> {
    let login = registry.identity.logins.get(operator, id).await?;
    let owner = terminal::name(&login.owner, login.is_verified());
    let what = format!("login {id} of {owner}");
    let vms = VmFilter {
        login: Some(id.clone()),
        ..VmFilter::default()
    };
    if !ending::agree_to_revoke(registry, operator, vms, &what, consent).await? {
        return Ok(());
    }
    let ended = registry.vms.endings.revoke_login(operator, id).await?;
    terminal::note(format_args!("Revoked {what}."));
    terminal::note(login.origin.way_back_in());
    ending::finish(registry, operator, &ended, "VMs taken off the master").await
}

async fn list(registry: &Registry, operator: &Operator, all: bool, json: bool) -> Result<()> {
    let listed = |(login, vms): (LoginRecord, u32)| {
        let state = registry.identity.logins.state(&login).as_str();
        let is_shown = all || registry.identity.logins.state(&login).is_listed(vms);
        is_shown.then_some(Listed {
            key_id: login.origin.key_id().cloned(),
            aws_arn: login.origin.aws_arn().cloned(),
            verified: login.is_verified(),
            person_id: login.person_id,
            id: login.id,
            group: login.group,
            owner: login.owner,
            created_at: login.created_at,
            logged_out_at: login.logged_out_at,
            revoked_at: login.revoked_at,
            state,
            vms,
        })
    };
    let header = [
        "ID", "OWNER", "VERIFIED", "GROUP", "STATE", "VMS", "KEY", "CREATED",
    ];
    let mut listing = Listing::new(header, json);
    let mut last = None;
    loop {
        let page = registry
            .identity
            .logins
            .list(operator, last.as_ref())
            .await?;
        let Some((login, _)) = page.last() else {
            return listing.end();
        };
        last = Some(login.clone());
        let shown: Vec<_> = page.into_iter().filter_map(listed).collect();
        listing.add(&shown, cells)?;
    }
}

fn cells(login: &Listed) -> [String; 8] {
    [
        login.id.to_string(),
        login.owner.to_string(),
        terminal::yes_or_no(login.verified),
        login.group.to_string(),
        login.state.into(),
        login.vms.to_string(),
        terminal::or_dash(login.key_id.as_ref()),
        minute(login.created_at),
    ]
}
