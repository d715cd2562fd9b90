//! Naming what could still let someone in after `person remove`.

use devvm_local::{Result, terminal};

use crate::app::Registry;
use crate::model::{KeyValidity, Operator, Owner, PersonKind};

const MOST_NAMED: usize = 20;

pub async fn name(registry: &Registry, operator: &Operator, owner: &Owner) -> Result<()> {
    let mut ways = by_namesakes(registry, operator, owner).await?;
    ways.extend(by_rules(registry, owner));
    for (key, validity) in registry.identity.keys.list(operator).await? {
        if validity == KeyValidity::Active && key.person_id.is_none() {
            let (id, group) = (key.id, key.group);
            ways.push(format!(
                "The shared key {id} of group {group} admits anyone who has it, until `key retire {id}`."
            ));
        }
    }
    if ways.is_empty() {
        return Ok(());
    }
    terminal::note("These ways back in stay open:");
    for way in ways.iter().take(MOST_NAMED) {
        terminal::note(format_args!("  {way}"));
    }
    if ways.len() > MOST_NAMED {
        let more = ways.len() - MOST_NAMED;
        terminal::note(format_args!(
            "  And {more} more: see `key list` and `person list`."
        ));
    }
    Ok(())
}

async fn by_namesakes(
    registry: &Registry,
    operator: &Operator,
    owner: &Owner,
) -> Result<Vec<String>> {
    let mut others = registry
        .identity
        .people
        .named(operator, owner.name())
        .await?;
    others.retain(|other| {
        let is_removed = matches!(other, Owner::Person(it) if it.removed_at.is_some());
        other.owner_id() != owner.owner_id() && !is_removed
    });
    let way = |other: &Owner| {
        let name = terminal::name(other.name(), other.is_verified());
        let (by, owner_id) = (other.way_in().replace('_', " "), other.owner_id());
        format!(
            "Another {name} gets in by {by}, until `person remove {}`.",
            owner_id.id()
        )
    };
    Ok(others.iter().map(way).collect())
}

/// A removal refuses only the identity by which the server knows them.
fn by_rules(registry: &Registry, owner: &Owner) -> Vec<String> {
    let mut ways = Vec::new();
    let refused = match owner {
        Owner::Person(person) => Some(person.kind),
        Owner::Login(login) if login.origin.key_id().is_some() => None,
        Owner::Login(login) => return vec![login.origin.way_back_in()],
    };
    for (name, group) in &registry.settings().groups {
        if !group.admit.is_empty() && refused != Some(PersonKind::Sso) {
            ways.push(format!(
                "Group {name} admits any account of theirs that fits `admit`, until the identity provider disables it."
            ));
        }
        if !group.aws_identities.is_empty() {
            ways.push(format!(
                "Group {name} admits any other IAM identity of theirs that `aws_identities` lists."
            ));
        }
    }
    ways
}
