//! `devvm-server doctor`

use devvm_local::doctor::{AtLink, Doctor, Link, Walk};
use devvm_local::{Failure, Result};
use devvm_protocol::client::Client;
use devvm_protocol::{Endpoint, Trust};

use crate::authority;
use crate::clock::Clock;
use crate::folder::Folder;
use crate::registry::{Registry, blocking};
use crate::store::KeyLife;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(folder: &Folder, args: &Args) -> Result<()> {
    let mut doctor = Doctor::default();
    let walk = async {
        let registry = Registry::open(folder, Clock::default()).await.at(Link::Settings)?;
        let pin = registry.server_id();
        doctor.facts.insert("pin".to_owned(), pin.to_string().into());
        doctor.holds(
            Link::Settings,
            format_args!("{}; the pin is {pin}", folder.settings().display()),
        );
        let walk = walk(&mut doctor, &registry).await;
        registry.close().await;
        walk
    };
    let walk = walk.await;
    doctor.report(walk, args.json)
}

async fn walk(doctor: &mut Doctor, registry: &Registry) -> Walk {
    let settings = registry.settings();
    let endpoint = Endpoint::new(settings.url.clone(), Trust::Pin(registry.server_id()));
    let health = blocking(move || Ok(Client::new(&endpoint, Client::PATIENT)?.health()));
    doctor.reaches(&settings.url.clone().into(), health.await.at(Link::Port)?)?;
    settings.tls.iter().try_for_each(authority::check_operators).at(Link::Certificate)?;

    credentials(doctor, registry).await.at(Link::Credential)?;
    records(doctor, registry).await.at(Link::Record)?;
    keys(doctor, registry).await.at(Link::Key)?;
    doctor.master_is_open(&registry.master().await.at(Link::MasterPorts)?)?;

    if registry.check_rotation().await.at(Link::Minion)? {
        doctor.holds(Link::Minion, "removed minions can be cut off");
    } else {
        doctor.skips(
            Link::Minion,
            "without `cachedir` and `master_id`, removed VMs keep getting jobs",
        );
    }
    Ok(())
}

/// A group is shut if nobody at all can get a ticket or join it.
async fn credentials(doctor: &mut Doctor, registry: &Registry) -> Result<()> {
    let (keys, logins) = (registry.keys().await?, registry.logins().await?);
    for (group, rules) in &registry.settings().groups {
        let has_key = keys
            .iter()
            .any(|key| key.group == *group && key.life(registry.now()) == KeyLife::Active);
        let has_login = logins.iter().any(|(login, _)| {
            login.group == *group && login.revoked_at.or(login.logged_out_at).is_none()
        });
        if !has_key && !has_login && rules.aws_identities.is_empty() {
            return Err(Failure::new(format_args!(
                "group {group} has no service key or login in force"
            ))
            .hint(format_args!("run `devvm-server key add {group}`")));
        }
    }
    doctor.holds(Link::Credential, "each group has a service key or login in force");
    Ok(())
}

async fn records(doctor: &mut Doctor, registry: &Registry) -> Result<()> {
    if let Some((group, waiting)) = registry.lapses_held_back().await?.first() {
        return Err(Failure::new(format_args!(
            "{waiting} VMs of group {group} are past their lease, and the cap on lapses holds them back"
        ))
        .hint("check that guests can reach this server; if they are really gone, just wait"));
    }
    let (vms, settings) = (registry.all_vms(None, false).await?, registry.settings());
    if let Some(vm) = vms.iter().find(|vm| !settings.groups.contains_key(&vm.group)) {
        return Err(Failure::new(format_args!(
            "{} is in group {}, which server.toml no longer has, so no lease will end it",
            vm.id, vm.group
        ))
        .hint("put the group back, or remove its VMs with `vm remove`"));
    }
    doctor.holds(Link::Record, format_args!("VMs on record: {}", vms.len()));
    Ok(())
}

async fn keys(doctor: &mut Doctor, registry: &Registry) -> Result<()> {
    let drift = registry.drift().await?;
    if let Some(first) = drift.absent().next() {
        return Err(Failure::new(format_args!(
            "the master lacks the keys of {} of {} active VMs, such as {first}",
            drift.absent().count(),
            drift.written
        ))
        .hint("if it was rebuilt, run `devvm-server vm restore`; if they are to go, `vm remove`"));
    }
    // The server tries this every second, so what is still owed is stuck, and this says why.
    registry.recover().await?;
    doctor
        .holds(Link::Key, format_args!("keys in place: {}", drift.written - drift.rejected.len()));
    Ok(())
}
