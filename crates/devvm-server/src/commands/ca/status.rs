//! `devvm-server ca status`

use devvm_local::Result;
use devvm_local::terminal::{self, age, count, or_dash};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::app::Registry;
use crate::ca::{OldCaUsers, Stage};
use crate::model::{KeyRecord, Operator};
use crate::store::{AuthorityRecord, ClientWithoutPin, Readiness};

/// A VM that runs renews about once an hour.
const HALTED_AFTER: SignedDuration = SignedDuration::from_hours(3);

pub async fn run(registry: &Registry, operator: &Operator, as_json: bool) -> Result<()> {
    let record = registry.ca_rotation.state().await?;
    let old_ca_users = registry.ca_rotation.old_ca_users(operator).await?;
    let mut masters = Vec::new();
    if record.next_pin.is_some() {
        masters = registry.ca_rotation.masters_behind().await?;
    }
    if as_json {
        let keys: Vec<_> = old_ca_users
            .keys
            .iter()
            .chain(&old_ca_users.keys_of_unknown_pin)
            .map(|key| &key.id)
            .collect();
        return terminal::json(&json!({
            "stage": Stage::of(&record),
            "server_id": registry.authorities().signing.server_id(),
            "pin": record.pin,
            "next_pin": record.next_pin,
            "logins": old_ca_users.logins,
            "vms": old_ca_users.vms,
            "keys": keys,
            "masters": masters,
        }));
    }
    terminal::say(summary(&record))?;
    if record.next_pin.is_some() {
        print(&old_ca_users)?;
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

pub fn print(
    OldCaUsers {
        logins,
        vms,
        keys,
        keys_of_unknown_pin,
    }: &OldCaUsers,
) -> Result<()> {
    if logins.is_empty() && vms.is_empty() {
        terminal::say("Every login and VM has the next CA's pin.")?;
    } else {
        let (login_count, vm_count) = (count(logins.len(), "login"), count(vms.len(), "VM"));
        terminal::say(format_args!(
            "{login_count} and {vm_count} still need the old CA:"
        ))?;
        let logins = logins
            .iter()
            .map(|it| cells("login", it, step_for_login(it)));
        let vms = vms.iter().map(|it| cells("VM", it, step_for_vm(it)));
        let header = ["WHAT", "ID", "GROUP", "OWNER", "SEEN", "WHAT MENDS IT"];
        terminal::table(header, logins.chain(vms))?;
    }
    for KeyRecord { id, group, .. } in keys {
        terminal::say(format_args!(
            "Key {id} of group {group} carries the old pin, so `ca finish` retires it."
        ))?;
    }
    for KeyRecord { id, group, .. } in keys_of_unknown_pin {
        terminal::say(format_args!(
            "Key {id} of group {group} may carry the old pin. If it does, replace it."
        ))?;
    }
    Ok(())
}

/// A VM that is merely halted is not: its host gives it the pin at its next `vagrant up`.
pub fn cuts_anyone_off(OldCaUsers { logins, vms, .. }: &OldCaUsers) -> bool {
    let is_halted = |vm: &ClientWithoutPin| {
        let is_silent = vm
            .seen_at
            .is_some_and(|seen| seen < Timestamp::now() - HALTED_AFTER);
        is_silent && vm.has_host && vm.readiness == Readiness::Behind
    };
    !logins.is_empty() || !vms.iter().all(is_halted)
}

fn cells(what: &str, client: &ClientWithoutPin, step: &str) -> [String; 6] {
    [
        what.to_owned(),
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
