//! Naming what could still let someone in after `person remove`.

use devvm_local::terminal;

use super::service::AdminServices;
use crate::model::{Admin, Owner, PersonKind, Result};

const MOST_NAMED: usize = 20;

impl AdminServices {
    pub(super) async fn ways_back(&self, admin: &Admin, owner: &Owner) -> Result<Vec<String>> {
        let mut ways = self.by_namesakes(admin, owner).await?;
        ways.extend(self.by_rules(owner));
        for key in self.identity.keys.active_shared(admin).await? {
            let (id, group) = (key.id, key.group);
            ways.push(format!(
                "The shared key {id} of group {group} admits anyone who has it, until `devvm-server key retire {id}`."
            ));
        }
        if ways.is_empty() {
            return Ok(ways);
        }
        let mut notes = vec!["These ways back in stay open:".to_owned()];
        notes.extend(ways.iter().take(MOST_NAMED).map(|way| format!("  {way}")));
        if ways.len() > MOST_NAMED {
            let more = ways.len() - MOST_NAMED;
            notes.push(format!(
                "  And {more} more: see `key list` and `person list`."
            ));
        }
        Ok(notes)
    }

    async fn by_namesakes(&self, admin: &Admin, owner: &Owner) -> Result<Vec<String>> {
        let mut others = self.identity.people.named(admin, owner.name()).await?;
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
    fn by_rules(&self, owner: &Owner) -> Vec<String> {
        let mut ways = Vec::new();
        let refused = match owner {
            Owner::Person(person) => Some(person.kind),
            Owner::Login(login) if login.origin.key_id().is_some() => None,
            Owner::Login(login) => return vec![login.origin.way_back_in()],
        };
        for (name, group) in &self.policy.settings().groups {
            if !group.admit.is_empty() && refused != Some(PersonKind::Sso) {
                ways.push(format!(
                    "Group {name} admits any account of theirs that fits `admit` under another verified name, until the identity provider disables it."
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
}
