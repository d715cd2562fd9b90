//! Naming what could still let someone in after `person remove`.

use devvm_local::{Result, terminal};

use crate::app::Registry;
use crate::commands::login::way_back_in;
use crate::identity::Operator;
use crate::model::{LoginOrigin, Somebody};
use crate::store::{KeyLife, PersonKind};

const MOST_NAMED: usize = 20;

pub async fn name(registry: &Registry, operator: &Operator, somebody: &Somebody) -> Result<()> {
    let mut ways = by_namesakes(registry, operator, somebody).await?;
    ways.extend(by_rules(registry, somebody));
    for (key, life) in registry.access.keys(operator).await? {
        if life == KeyLife::Active && key.person_id.is_none() {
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
    somebody: &Somebody,
) -> Result<Vec<String>> {
    let mut others = registry.reports.named(operator, somebody.name()).await?;
    others.retain(|other| {
        let is_removed = matches!(other, Somebody::Person(it) if it.removed_at.is_some());
        other.holder() != somebody.holder() && !is_removed
    });
    let way = |other: &Somebody| {
        let name = terminal::name(other.name(), other.is_verified());
        let (by, holder) = (other.way_in().replace('_', " "), other.holder());
        format!(
            "Another {name} gets in by {by}, until `person remove {}`.",
            holder.id()
        )
    };
    Ok(others.iter().map(way).collect())
}

/// A removal refuses only the identity by which the server knows them.
fn by_rules(registry: &Registry, somebody: &Somebody) -> Vec<String> {
    let mut ways = Vec::new();
    let refused = match somebody {
        Somebody::Person(person) => Some(person.kind),
        Somebody::Login(login) if matches!(login.origin, LoginOrigin::Key(_)) => None,
        Somebody::Login(login) => return vec![way_back_in(&login.origin)],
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
