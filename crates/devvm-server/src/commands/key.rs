//! `devvm-server key`

use devvm_local::terminal::{self, Consent, count, or_dash};
use devvm_local::{Failure, Result, input};
use devvm_protocol::{GroupName, KeyId, Label, ServiceKey};
use serde::Serialize;

use super::{direct_joins, ending};
use crate::app::Registry;
use crate::clock::minute;
use crate::identity::KeyTerms;
use crate::model::{KeyRecord, KeyValidity, Operator};
use crate::settings::Period;
use crate::store::{OwnerFilter, VmFilter};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new service key for a group of server.toml
    Add {
        group: GroupName,
        /// Make it this person's own key, which vouches for their name
        #[arg(long, value_name = "NAME", conflicts_with = "import")]
        person: Option<Label>,
        /// Take an existing key of the webhook recipe from standard input
        #[arg(long)]
        import: bool,
        /// Let it admit nobody new after this long, such as 7d
        #[arg(long, value_name = "LENGTH")]
        expires: Option<Period>,
        /// Let it serve only this many logins and direct joins
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        uses: Option<u32>,
    },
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
    /// Stop a key that has leaked: end its logins, and take its VMs off the master
    Revoke {
        /// From `key list`
        id: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    key: KeyRecord,
    state: &'static str,
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    match command {
        Command::Add {
            group,
            person,
            import,
            expires,
            uses,
        } => {
            let key = if import {
                read_key(registry)?
            } else {
                registry.identity.keys.draw()
            };
            let terms = KeyTerms {
                life: expires,
                uses,
                person,
            };
            let KeyRecord { id, person, .. } = registry
                .identity
                .keys
                .add(&operator, &group, &key, terms)
                .await?;
            if import {
                terminal::note(format_args!("Imported service key {id} of group {group}."));
                advise_on_import(registry, &key);
            } else {
                let whose = person
                    .map(|name| format!(" for {name}"))
                    .unwrap_or_default();
                terminal::note(format_args!(
                    "Service key {id} of group {group}{whose}, shown only this once:"
                ));
                terminal::print(key.expose())?;
            }
        }
        Command::List { json } => list(registry, &operator, json).await?,
        Command::Retire { id } => retire(registry, &operator, &parse_id(&id)?).await?,
        Command::Revoke { id, consent } => {
            revoke(registry, &operator, &parse_id(&id)?, &consent).await?;
        }
    }
    Ok(())
}

async fn retire(registry: &Registry, operator: &Operator, id: &KeyId) -> Result<()> {
    let key = registry.identity.keys.retire(operator, id).await?;
    if key.revoked_at.is_some() {
        terminal::note(format_args!("Key {id} is revoked already, and stays so."));
        return Ok(());
    }
    let KeyRecord { group, person, .. } = key;
    terminal::note(format_args!(
        "Retired key {id} of group {group}. Its logins live on."
    ));
    if person.is_none() {
        let filter = VmFilter {
            owner: Some(OwnerFilter::Key(id.clone())),
            ..VmFilter::default()
        };
        let vms = registry.fleet.pages(operator, filter).all().await?;
        direct_joins::name(&vms, "this key");
    }
    Ok(())
}

async fn revoke(
    registry: &Registry,
    operator: &Operator,
    id: &KeyId,
    consent: &Consent,
) -> Result<()> {
    let (KeyRecord { group, .. }, logins) = registry.identity.keys.get(operator, id).await?;
    let logins = count(logins as usize, "login");
    let what = format!("key {id} of group {group}, with {logins}");
    let vms = VmFilter {
        key: Some(id.clone()),
        ..VmFilter::default()
    };
    if !ending::agree_to_revoke(registry, operator, vms, &what, consent).await? {
        return Ok(());
    }
    let ended = registry.vms.endings.revoke_key(operator, id).await?;
    terminal::note(format_args!("Revoked {what}."));
    ending::finish(registry, operator, &ended, "VMs taken off the master").await
}

fn read_key(registry: &Registry) -> Result<ServiceKey> {
    let key = input::service_key(&input::read_stdin()?, "standard input").map_err(|failure| {
        failure.hint("a key of the recipe has 8 to 256 visible ASCII characters")
    })?;
    if key
        .server()
        .is_some_and(|pin| !registry.authorities().is_ours(pin))
    {
        return Err(
            Failure::new("that key is another devvm server's, and carries its pin")
                .hint("leave out --import, for a key of this server"),
        );
    }
    Ok(key)
}

fn advise_on_import(registry: &Registry, key: &ServiceKey) {
    if registry.settings().tls.is_none() {
        let pin = registry.authorities().signing.pin();
        terminal::note(format_args!(
            "To log in with it, devvm.toml needs: pin = \"{pin}\""
        ));
    }
    if key.expose().len() < 32 {
        Failure::new("that key is short enough to be guessed")
            .hint("replace it soon")
            .warn();
    }
}

fn parse_id(text: &str) -> Result<KeyId> {
    text.parse()
        .map_err(|why| Failure::new(why).hint("`devvm-server key list` shows the ids"))
}

async fn list(registry: &Registry, operator: &Operator, json: bool) -> Result<()> {
    let listed = |(key, validity)| {
        let state = match validity {
            KeyValidity::Active => "active",
            KeyValidity::UsedUp => "used_up",
            KeyValidity::Expired(_) => "expired",
            KeyValidity::Retired(_) => "retired",
            KeyValidity::Revoked(_) => "revoked",
        };
        Listed { key, state }
    };
    let keys: Vec<_> = registry
        .identity
        .keys
        .list(operator)
        .await?
        .into_iter()
        .map(listed)
        .collect();
    if json {
        return terminal::json(&keys);
    }
    let rows = keys.into_iter().map(|Listed { key, state }| {
        [
            key.id.to_string(),
            key.group.to_string(),
            state.to_owned(),
            minute(key.created_at),
            or_dash(key.expires_at.map(minute)),
            or_dash(key.uses_left),
            or_dash(key.person),
        ]
    });
    terminal::table(
        [
            "ID",
            "GROUP",
            "STATE",
            "CREATED",
            "EXPIRES",
            "USES LEFT",
            "PERSON",
        ],
        rows,
    )
}
