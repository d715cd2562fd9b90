//! `devvm-server ca status`

use devvm_local::terminal::{self, age, count, or_dash};
use devvm_local::{Listing, Result};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::app::Registry;
use crate::ca::{ClientKind, Stage};
use crate::model::Operator;
use crate::store::{AuthorityRecord, ClientWithoutPin, Readiness};

/// A VM that runs renews about once an hour.
const HALTED_AFTER: SignedDuration = SignedDuration::from_hours(3);

pub async fn run(registry: &Registry, operator: &Operator, as_json: bool) -> Result<()> {
    let record = registry.ca_rotation.state().await?;
    let mut masters = Vec::new();
    if record.next_pin.is_some() {
        masters = registry.ca_rotation.masters_behind().await?;
    }
    if as_json {
        return print_json(registry, operator, &record, &masters).await;
    }
    terminal::say(summary(&record))?;
    if record.next_pin.is_some() {
        print_old_ca_users(registry, operator).await?;
    }
    for name in masters {
        terminal::say(format_args!(
            "The server of the master {name} has yet to follow."
        ))?;
    }
    Ok(())
}

/// The stage, and the step that comes next.
pub fn summary(record: &AuthorityRecord) -> String {
    let pin = record.newest_pin();
    match Stage::of(record) {
        Stage::Settled => format!("There is one CA, with the pin {pin}."),
        Stage::Prepared => format!(
            "The next CA is prepared, and clients are learning its pin, {pin}. \
             The next step is `ca switch`."
        ),
        Stage::Switched => {
            format!("The next CA signs, with the pin {pin}. The old pin works until `ca finish`.")
        }
    }
}

async fn print_json(
    registry: &Registry,
    operator: &Operator,
    record: &AuthorityRecord,
    masters: &[String],
) -> Result<()> {
    let rotation = &registry.ca_rotation;
    let keys = rotation.keys_of_old_ca(operator).await?;
    let keys = keys.with_old_pin.iter().chain(&keys.with_unknown_pin);
    let fields = json!({
        "stage": Stage::of(record),
        "server_id": registry.authorities().signing.server_id(),
        "pin": record.pin,
        "next_pin": record.next_pin,
        "keys": Vec::from_iter(keys.map(|(id, _)| id)),
        "masters": masters,
    });
    // The two long lists follow a page at a time, before the object's end.
    terminal::print_part(format!("{fields:#}").trim_end_matches(['\n', '}']))?;
    for (name, kind) in [("logins", ClientKind::Login), ("vms", ClientKind::Vm)] {
        terminal::print_part(format_args!(",\n\"{name}\": "))?;
        let mut listing = Listing::new([], true);
        let add = |page: &[_]| listing.add(page, |_| []);
        rotation.clients_of_old_ca(operator, kind, add).await?;
        listing.end()?;
    }
    terminal::print("}")
}

/// Returns whether forgetting the old CA would cut anyone off.
pub async fn print_old_ca_users(registry: &Registry, operator: &Operator) -> Result<bool> {
    let rotation = &registry.ca_rotation;
    let table_of = |what| Listing::new([what, "GROUP", "OWNER", "SEEN", "WHAT MENDS IT"], false);
    let (mut logins, mut vms, mut all_are_halted) = (0, 0, true);
    let mut listing = table_of("LOGIN");
    let add_logins = |page: &[_]| {
        logins += page.len();
        listing.add(page, |it| cells(it, step_for_login(it)))
    };
    (rotation.clients_of_old_ca(operator, ClientKind::Login, add_logins)).await?;
    let mut listing = table_of("VM");
    let add_vms = |page: &[_]| {
        vms += page.len();
        all_are_halted &= page.iter().all(is_merely_halted);
        listing.add(page, |it| cells(it, step_for_vm(it)))
    };
    (rotation.clients_of_old_ca(operator, ClientKind::Vm, add_vms)).await?;
    terminal::say(match (logins, vms) {
        (0, 0) => "Every login and VM has the next CA's pin.".to_owned(),
        _ => format!(
            "{} and {} still need the old CA.",
            count(logins, "login"),
            count(vms, "VM")
        ),
    })?;

    let keys = rotation.keys_of_old_ca(operator).await?;
    for (id, group) in keys.with_old_pin {
        terminal::say(format_args!(
            "Key {id} of group {group} carries the old pin, so `ca finish` retires it."
        ))?;
    }
    for (id, group) in keys.with_unknown_pin {
        terminal::say(format_args!(
            "Key {id} of group {group} may carry the old pin. If it does, replace it."
        ))?;
    }
    Ok(logins > 0 || !all_are_halted)
}

/// Such a VM's host gives it the pin at its next `vagrant up`.
fn is_merely_halted(vm: &ClientWithoutPin) -> bool {
    let is_silent = (vm.seen_at).is_some_and(|seen| seen < Timestamp::now() - HALTED_AFTER);
    is_silent && vm.has_host && vm.readiness == Readiness::Behind
}

fn cells(client: &ClientWithoutPin, step: &str) -> [String; 5] {
    [
        client.id.clone(),
        client.group.to_string(),
        terminal::name(&client.owner, client.verified),
        or_dash(client.seen_at.map(age)),
        step.to_owned(),
    ]
}

fn step_for_login(login: &ClientWithoutPin) -> &'static str {
    match login.readiness {
        Readiness::Ready | Readiness::Behind => "any command, such as `devvm list`",
        Readiness::TrustsCaFile => "it trusts ca.pem: log in with the pin",
    }
}

fn step_for_vm(vm: &ClientWithoutPin) -> &'static str {
    match (vm.readiness, vm.has_host) {
        (Readiness::Ready | Readiness::Behind, true) => "its next renewal or `vagrant up`",
        (Readiness::Ready | Readiness::Behind, false) => "its next renewal",
        (Readiness::TrustsCaFile, _) => "it trusts ca.pem: join with the pin",
    }
}
