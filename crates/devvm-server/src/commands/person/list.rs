//! `devvm-server person list` and `person show`

use std::collections::BTreeSet;

use devvm_local::{Listing, Result, terminal};
use devvm_protocol::{GroupName, KeyId, Label, LoginId, VmId};
use jiff::Timestamp;
use serde::Serialize;

use crate::app::Registry;
use crate::clock::minute;
use crate::commands::vm::print_vms;
use crate::identity::{LoginState, Profile};
use crate::model::{Claims, KeyValidity, Operator, Owner};
use crate::store::PAGE;

const HEADER: [&str; 8] = [
    "ID", "NAME", "VERIFIED", "BY", "STATE", "GROUPS", "VMS", "SINCE",
];

#[derive(Serialize)]
struct Listed {
    id: String,
    name: Label,
    verified: bool,
    by: &'static str,
    state: &'static str,
    /// The groups in which the person has a login that is in force.
    groups: BTreeSet<GroupName>,
    vms: usize,
    created_at: Timestamp,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    summary: Listed,
    /// What an identity provider last said about them.
    claims: Option<Claims>,
    logins: Vec<ShownLogin>,
    /// The person's personal keys that are not revoked.
    keys: Vec<KeyId>,
    vm_ids: Vec<VmId>,
}

#[derive(Serialize)]
struct ShownLogin {
    id: LoginId,
    group: GroupName,
    state: &'static str,
    created_at: Timestamp,
}

/// The persons come first, and then the logins that have none.
pub async fn all(registry: &Registry, operator: &Operator, json: bool) -> Result<()> {
    let mut listing = Listing::new(HEADER, json);
    // Rows that are printed together line up, so a short page waits for the next.
    let mut rows = Vec::new();
    let mut add = async |page: Vec<Owner>| -> Result<()> {
        for owner in page {
            rows.push(summary(
                &registry.identity.people.profile(operator, owner).await?,
            ));
        }
        if rows.len() >= PAGE {
            listing.add(&rows, cells)?;
            rows.clear();
        }
        Ok(())
    };

    let mut persons = registry.identity.people.persons(operator, None).await?;
    while let Some(last) = persons.last().cloned() {
        add(persons.into_iter().map(Owner::Person).collect()).await?;
        persons = registry
            .identity
            .people
            .persons(operator, Some(&last))
            .await?;
    }
    let mut logins = registry.identity.logins.list(operator, None).await?;
    while let Some((last, _)) = logins.last().cloned() {
        logins.retain(|(login, vms)| {
            login.person_id.is_none() && registry.identity.logins.state(login).is_listed(*vms)
        });
        add(logins
            .into_iter()
            .map(|(login, _)| Owner::Login(login))
            .collect())
        .await?;
        logins = registry.identity.logins.list(operator, Some(&last)).await?;
    }
    listing.add(&rows, cells)?;
    listing.end()
}

pub async fn one(registry: &Registry, operator: &Operator, owner: Owner, json: bool) -> Result<()> {
    let keys = personal_keys(registry, operator, &owner).await?;
    let profile = registry.identity.people.profile(operator, owner).await?;
    let logins = profile.logins.iter().map(|(login, state)| ShownLogin {
        id: login.id.clone(),
        group: login.group.clone(),
        state: state.as_str(),
        created_at: login.created_at,
    });
    let shown = Shown {
        summary: summary(&profile),
        claims: profile
            .logins
            .last()
            .and_then(|(login, _)| login.origin.claims().cloned()),
        logins: logins.collect(),
        keys,
        vm_ids: profile.vms,
    };
    if json {
        return terminal::json(&shown);
    }

    terminal::table(HEADER, [cells(&shown.summary)])?;
    if let Some(claims) = &shown.claims {
        terminal::say(format_args!(
            "{} says: {}",
            claims.issuer(),
            claims.describe(&[])
        ))?;
    }
    for id in &shown.keys {
        terminal::print(format_args!("Personal key {id}"))?;
    }
    terminal::print("")?;
    let login_cells = |login: &ShownLogin| {
        [
            login.id.to_string(),
            login.group.to_string(),
            login.state.to_owned(),
            minute(login.created_at),
        ]
    };
    terminal::table(
        ["LOGIN", "GROUP", "STATE", "CREATED"],
        shown.logins.iter().map(login_cells),
    )?;
    terminal::print("")?;
    print_vms(
        &registry.fleet.named_vms(operator, &shown.vm_ids).await?,
        false,
    )
}

/// The person's keys that are not revoked.
pub async fn personal_keys(
    registry: &Registry,
    operator: &Operator,
    owner: &Owner,
) -> Result<Vec<KeyId>> {
    let Owner::Person(person) = owner else {
        return Ok(Vec::new());
    };
    let mut keys = registry.identity.keys.list(operator).await?;
    keys.retain(|(key, validity)| {
        key.person_id.as_ref() == Some(&person.id) && !matches!(validity, KeyValidity::Revoked(_))
    });
    Ok(keys.into_iter().map(|(key, _)| key.id).collect())
}

fn summary(profile: &Profile) -> Listed {
    let owner = &profile.owner;
    let in_force = profile
        .logins
        .iter()
        .filter(|(_, state)| *state == LoginState::Active);
    Listed {
        id: owner.owner_id().id().to_owned(),
        name: owner.name().clone(),
        verified: owner.is_verified(),
        by: owner.way_in(),
        state: profile.state,
        groups: in_force.map(|(login, _)| login.group.clone()).collect(),
        vms: profile.vms.len(),
        created_at: owner.since(),
    }
}

fn cells(person: &Listed) -> [String; 8] {
    let groups: Vec<_> = person.groups.iter().map(GroupName::as_str).collect();
    [
        person.id.clone(),
        person.name.to_string(),
        terminal::yes_or_no(person.verified),
        person.by.replace('_', " "),
        person.state.to_owned(),
        terminal::or_dash((!groups.is_empty()).then(|| groups.join(","))),
        person.vms.to_string(),
        minute(person.created_at),
    ]
}
