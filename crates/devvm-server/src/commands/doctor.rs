//! `devvm-server doctor`

use devvm_client::Client;
use devvm_client::doctor::{AtLink, Broken, CheckResult, Doctor, Link};
use devvm_local::{Failure, Result};
use devvm_protocol::{Endpoint, Trust};
use serde_json::Value;

use super::vm::find_keys_without_record;
use crate::app::{Registry, agents};
use crate::blocking::blocking;
use crate::clock::Clock;
use crate::fleet::FleetCounts;
use crate::model::Operator;
use crate::salt::{MasterOptions, differences, reach};
use crate::settings::{self, Folder, reloads};

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(folder: &Folder, args: &Args) -> Result<()> {
    let mut doctor = Doctor::default();
    let walk = async {
        let (registry, operator) = Registry::open_as_operator(folder, Clock::default())
            .await
            .at(Link::Settings)?;
        let pin = registry.authorities().signing.pin();
        doctor
            .facts
            .insert("pin".to_owned(), pin.to_string().into());
        doctor.pass(
            Link::Settings,
            format_args!("{}; the pin is {pin}", folder.settings().display()),
        );
        let walk = walk(&mut doctor, &registry, &operator).await;
        registry.close().await;
        // Last, since the links above are checked by the file as it is, which may name a deeper cause.
        match reloads::check_is_loaded(folder, &registry.settings()) {
            Err(stale) if walk.is_err() => doctor.warn(Link::Settings, &stale),
            loaded => loaded.at(Link::Settings)?,
        }
        walk
    };
    let walk = walk.await;
    doctor.report(walk, args.json)
}

async fn walk(doctor: &mut Doctor, registry: &Registry, operator: &Operator) -> CheckResult {
    let settings = registry.settings();
    // First, since a server refuses to start on a damaged database.
    registry.check_is_whole().await.at(Link::Record)?;
    let options = master_options(doctor, registry).await.at(Link::Settings)?;
    if options.is_some() && settings.salt.api.is_none() {
        top_files(doctor, registry).await;
    }
    let compare = |check: fn(&settings::Salt, &MasterOptions) -> Result<()>| match &options {
        Some(options) => check(&settings.salt, options),
        None => Ok(()),
    };
    let endpoint = Endpoint::new(
        settings.url.clone(),
        Trust::Pin(registry.authorities().signing.pin()),
    );
    let health = blocking(move || Ok(Client::new(&endpoint, Client::TIMEOUT)?.health()));
    let health = health.await.at(Link::Port)?;
    let chores = check_chores(&health);
    doctor.reaches(&settings.url.clone().into(), health)?;
    let warnings = registry.fleet.warnings(operator).await.at(Link::Record)?;
    let check = |link| {
        let first = warnings.iter().find(|(at, _)| *at == link);
        first.map_or(Ok(()), |(_, failure)| Err(Broken(link, failure.clone())))
    };
    check(Link::Certificate)?;
    let providers = registry.identity.providers.check_all(operator).await;
    if providers.is_err() {
        // They name the people whom this affects.
        let effects = warnings.iter().filter(|(at, _)| *at == Link::Credential);
        effects.for_each(|(at, warning)| doctor.warn(*at, warning));
    }
    for sentence in providers.at(Link::Credential)? {
        doctor.pass(Link::Credential, sentence);
    }
    let idle_rules = registry
        .identity
        .people
        .rules_that_fit_nobody(operator)
        .await;
    for warning in idle_rules.at(Link::Credential)? {
        doctor.warn(Link::Credential, &warning);
    }
    check(Link::Credential)?;
    doctor.pass(Link::Credential, "each group has a way in");
    check(Link::Record)?;
    doctor.pass(Link::Record, "each VM's lease can end");
    compare(differences::check_key_folder).at(Link::Key)?;
    keys(doctor, registry, operator).await.at(Link::Key)?;
    check(Link::Key)?;
    compare(differences::check_ports).at(Link::MasterPorts)?;
    doctor.master_is_open(&registry.reconciler.master().await.at(Link::MasterPorts)?)?;

    compare(differences::check_cache).at(Link::Rotation)?;
    let can_rotate = registry.reconciler.check_rotation().await;
    let can_rotate = can_rotate.at(Link::Rotation)?;
    check(Link::Rotation)?;
    if !can_rotate {
        let why = "with `rotate_aes_key` off or no `cachedir`, removed VMs keep getting jobs";
        doctor.skip(Link::Rotation, why);
    } else {
        doctor.pass(Link::Rotation, "removed minions can be cut off");
    }
    let folder = registry.folder().clone();
    for warning in blocking(move || agents::warnings(&folder))
        .await
        .at(Link::Agents)?
    {
        doctor.warn(Link::Agents, &warning);
    }
    // Last, since a broken link above is the likely cause.
    chores.at(Link::Chores)?;
    doctor.pass(Link::Chores, "none has stopped");
    fleet(doctor, &registry.fleet.counts().await.at(Link::Fleet)?);
    Ok(())
}

/// A developer's broken states are no fault of the server's, so this only warns.
fn fleet(doctor: &mut Doctor, counts: &FleetCounts) {
    let by_health = counts.by_health(None);
    let by_name = by_health.map(|(health, count)| (health.to_string(), count.into()));
    let by_name = Value::Object(by_name.into_iter().collect());
    doctor.facts.insert("health".to_owned(), by_name);

    let present = by_health.iter().filter(|(_, count)| *count > 0);
    let listed: Vec<_> = present
        .map(|(health, count)| format!("{count} {health}"))
        .collect();
    let listed = listed.join(", ");
    if counts.all() == 0 {
        doctor.pass(Link::Fleet, "there is no VM");
    } else if counts.unwell() == 0 {
        doctor.pass(Link::Fleet, listed);
    } else {
        let hint = "`devvm-server vm causes` says why, and `vm list --unwell` which";
        doctor.warn(Link::Fleet, &Failure::new(listed).hint(hint));
    }
}

/// Only the running server knows.
fn check_chores(health: &std::result::Result<(), devvm_client::Error>) -> Result<()> {
    match health.as_ref().err().and_then(devvm_client::Error::problem) {
        Some(problem) => Err(Failure::new(&problem.detail).hint(&problem.hint)),
        None => Ok(()),
    }
}

/// What Salt says now, unless it cannot be asked. If the master is out of order, a later link says
/// so.
async fn master_options(doctor: &mut Doctor, registry: &Registry) -> Result<Option<MasterOptions>> {
    let options = match registry.reconciler.ask_for_options().await {
        Ok(options) => options,
        Err(failure) => {
            failure
                .within("the master's own settings are not checked")
                .warn();
            return Ok(None);
        }
    };
    options.check_is_supported()?;
    if let Ok(learned) = registry.reconciler.learned().await {
        let learned = learned.map(|learned| learned.options);
        differences::check_minion_settings(learned.as_ref(), &options)?;
    }
    let by_files = registry.settings().salt.api.is_none();
    for warning in options.warnings(by_files) {
        doctor.warn(
            Link::Settings,
            &Failure::new(warning).hint("if that is not meant, change the master's settings"),
        );
    }
    for difference in differences::in_switches(&registry.settings().salt, &options) {
        doctor.warn(Link::Settings, &difference);
    }
    Ok(Some(options))
}

async fn top_files(doctor: &mut Doctor, registry: &Registry) {
    let settings = registry.settings();
    match blocking(move || reach::branches_that_reach_others(&settings)).await {
        Ok(warnings) => (warnings.iter()).for_each(|it| doctor.warn(Link::Settings, it)),
        Err(failure) => failure.within("the top files are not checked").warn(),
    }
}

async fn keys(doctor: &mut Doctor, registry: &Registry, operator: &Operator) -> Result<()> {
    let drift = registry.fleet.drift(operator).await?;
    if let Some(first) = drift.absent().next() {
        return Err(Failure::new(format_args!(
            "the master lacks the keys of {} of {} active VMs, such as {first}",
            drift.absent().count(),
            drift.written
        ))
        .hint("if it was rebuilt, run `devvm-server vm restore`; if they are to go, or were removed after the backup that this registry is from, `vm remove`"));
    }
    // A running server applies owed keys every second, so any that are left are stuck. To try them
    // here brings out the cause.
    registry
        .vms
        .transitions
        .apply_owed(operator.actor())
        .await?;
    doctor.pass(
        Link::Key,
        format_args!("keys in place: {}", drift.written - drift.rejected.len()),
    );
    if let Some(warning) = find_keys_without_record(registry, operator, None).await? {
        doctor.warn(Link::Key, &warning);
    }
    Ok(())
}
