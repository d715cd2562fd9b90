//! `devvm-server group`

use devvm_local::terminal::{self, Consent, count};
use devvm_local::{Context, Failure, Listing, Result};
use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, Period, Prefix};
use serde::Serialize;

use super::vm::{find_keys_without_record, print_pages};
use super::{ending, reach};
use crate::app::Registry;
use crate::model::Operator;
use crate::settings::{Settings, edit, reloads};
use crate::store::VmFilter;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the groups of server.toml
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add a group to server.toml and to the running server, and print its first service key
    Add {
        name: GroupName,
        /// What its ids start with [default: NAME-]
        #[arg(long)]
        prefix: Option<Prefix>,
    },
    /// End a group's keys, logins and VMs, and take it out of server.toml. It shows its plan and asks
    Remove {
        name: GroupName,
        #[command(flatten)]
        consent: Consent,
    },
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    match command {
        Command::List { json } => list(registry, json).await,
        Command::Add { name, prefix } => add(registry, &operator, &name, prefix).await,
        Command::Remove { name, consent } => remove(registry, &operator, &name, &consent).await,
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a GroupName,
    prefix: &'a Prefix,
    lease: Period,
    /// The active ones.
    vms: u32,
}

async fn list(registry: &Registry, json: bool) -> Result<()> {
    let (settings, sizes) = (
        registry.settings(),
        registry.fleet.totals().await?.group_sizes,
    );
    let mut groups = Vec::new();
    for (name, group) in &settings.groups {
        let active = sizes
            .iter()
            .find(|it| it.group == *name && it.state == VmState::Active);
        groups.push(Listed {
            name,
            prefix: &group.prefix,
            lease: group.lease,
            vms: active.map_or(0, |it| it.count),
        });
    }
    let mut listing = Listing::new(["NAME", "PREFIX", "LEASE", "VMS"], json);
    listing.add(&groups, |it| {
        [
            it.name.to_string(),
            it.prefix.to_string(),
            it.lease.to_string(),
            it.vms.to_string(),
        ]
    })?;
    listing.end()
}

async fn add(
    registry: &Registry,
    operator: &Operator,
    name: &GroupName,
    prefix: Option<Prefix>,
) -> Result<()> {
    if registry.settings().groups.contains_key(name) {
        return Err(
            Failure::new(format_args!("there is a group {name} already")).hint(format_args!(
                "for another key, run `devvm-server key add {name}`"
            )),
        );
    }
    if !registry.fleet.members_of(operator, name).await?.is_empty() {
        let what =
            format!("an earlier group {name} has left keys, logins or VMs, which would work again");
        return Err(Failure::new(what).hint(format_args!(
            "end them with `devvm-server group remove {name}`; to keep them, put the group back into server.toml"
        )));
    }
    let prefix = match prefix {
        Some(given) => given,
        None => format!("{name}-")
            .parse()
            .map_err(|error| Failure::new(error).hint("give --prefix"))?,
    };
    let folder = registry.folder();
    reloads::edit_settings(folder, |text| Ok(edit::with_group(text, name, &prefix)))
        .await
        .context(format_args!("cannot add group {name}"))?;
    registry.adopt(Settings::load(folder)?);

    let key = registry
        .identity
        .keys
        .add_first(operator, name.clone())
        .await?;
    terminal::note(format_args!(
        "Added group {name}. In top.sls, its VMs are '{prefix}*'."
    ));
    if registry.settings().salt.api.is_some() {
        terminal::note(format_args!(
            "Add {prefix} to `devvm:prefixes` on the master, and restart it."
        ));
    }
    remind_of_other_servers(registry);
    reach::show_warnings(&registry.settings(), name);
    terminal::note("Its service key, shown only this once:");
    terminal::print(key.expose())
}

/// This also takes a group that was deleted from server.toml by hand, and has left something
/// behind.
async fn remove(
    registry: &Registry,
    operator: &Operator,
    name: &GroupName,
    consent: &Consent,
) -> Result<()> {
    let settings = registry.settings();
    let members = registry.fleet.members_of(operator, name).await?;
    if !settings.groups.contains_key(name) && members.is_empty() {
        let names = GroupName::join(settings.groups.keys(), ", ");
        return Err(Failure::new(format_args!("there is no group {name}"))
            .hint(format_args!("server.toml has these: {names}")));
    }
    let filter = VmFilter {
        group: Some(name.clone()),
        ..VmFilter::default()
    };
    print_pages(registry.fleet.pages(operator, filter), false, |_| {}).await?;
    terminal::note(format_args!(
        "This revokes {} and {} of group {name}, and removes {}.",
        count(members.keys as usize, "key"),
        count(members.logins as usize, "login"),
        count(members.vms.len(), "VM"),
    ));
    // If the master cannot be asked, the removal itself says so.
    if let Ok(Some(warning)) = find_keys_without_record(registry, operator, Some(name)).await {
        let hint = "they stay, unless you first adopt them with `vm import`";
        warning.hint(hint).warn();
    }
    if !consent.confirm(&format!("Remove group {name} for good?"))? {
        return Ok(());
    }

    let ended = registry.vms.endings.empty_group(operator, name).await?;
    ending::finish(registry, operator, &ended, "VMs removed").await?;
    reloads::edit_settings(registry.folder(), |text| edit::without_group(text, name))
        .await
        .context(format_args!(
            "group {name} is emptied, but the server still has it"
        ))?;
    // Until now, the group's rules could let in somebody who needs no key.
    let ended = registry.vms.endings.empty_group(operator, name).await?;
    if !ended.ids().is_empty() {
        ending::finish(
            registry,
            operator,
            &ended,
            "VMs removed that had just joined",
        )
        .await?;
    }
    terminal::note(format_args!("Removed group {name}."));
    remind_of_other_servers(registry);
    Ok(())
}

fn remind_of_other_servers(registry: &Registry) {
    if registry.settings().database.is_shared() {
        terminal::note("Each server has its own server.toml, so run this beside the others too.");
    }
}
