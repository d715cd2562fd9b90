//! Listing people, showing one, and letting one back.

use std::collections::BTreeSet;

use devvm_local::terminal;
use devvm_protocol::admin::{
    AllowedPerson, ListedPerson, LoginOfPerson, Page, PersonDetails, PersonWithVms,
};
use devvm_protocol::{Code, Label};

use super::service::{AdminServices, bad_after, parse_after, shown_to};
use crate::identity::{LoginState, Profile};
use crate::model::{Admin, Owner, PersonKind, Refusal, Result};
use crate::store::PAGE;

/// How `after` starts once the persons have been listed. A login's id may follow.
const AMONG_LOGINS: &str = "logins-";

impl AdminServices {
    /// The persons come first, and then the logins that have none.
    pub async fn people(&self, admin: &Admin, after: Option<&str>) -> Result<Page<ListedPerson>> {
        let owners = match after.and_then(|it| it.strip_prefix(AMONG_LOGINS)) {
            Some(login) => {
                self.lone_logins(admin, Some(login).filter(|it| !it.is_empty()))
                    .await?
            }
            None => self.persons(admin, after).await?,
        };
        let mut items = Vec::new();
        for owner in owners.items {
            items.push(listed(&self.identity.people.profile(admin, owner).await?));
        }
        Ok(Page {
            items,
            next: owners.next,
        })
    }

    pub async fn person(&self, admin: &Admin, name: &Label) -> Result<PersonWithVms> {
        let owner = self.find(admin, name).await?;
        let keys = self.identity.people.keys_of(admin, &owner).await?;
        let profile = self.identity.people.profile(admin, owner).await?;
        let newest = profile.vms.rchunks(PAGE).next().unwrap_or_default();
        let vms = shown_to(admin, self.fleet.named_vms(admin, newest).await?);
        let logins = profile.logins.iter().map(|(login, state)| LoginOfPerson {
            id: login.id.clone(),
            group: login.group.clone(),
            computer: login.computer.clone(),
            state: state.as_str().to_owned(),
            created_at: login.created_at,
        });
        let claims = profile
            .logins
            .iter()
            .rev()
            .find_map(|(login, _)| login.origin.claims());
        Ok(PersonWithVms {
            provider_says: claims.map(|it| format!("{} says: {}", it.issuer(), it.describe(&[]))),
            person: PersonDetails {
                listed: listed(&profile),
                claims: claims.map(|it| serde_json::json!(it)),
                logins: logins.collect(),
                keys: keys.into_iter().map(|key| key.id).collect(),
                vm_ids: profile.vms,
            },
            vms,
        })
    }

    pub async fn allow_person(&self, admin: &Admin, name: &Label) -> Result<AllowedPerson> {
        let mut owner = self.find(admin, name).await?;
        let name = terminal::name(owner.name(), owner.is_verified());
        let note = match &mut owner {
            Owner::Person(person) if person.removed_at.is_some() => {
                self.identity.people.allow(admin, person).await?;
                person.removed_at = None;
                match person.kind {
                    PersonKind::PersonalKey => {
                        format!("{name} may have a key again. Give them one with `key add`.")
                    }
                    PersonKind::Aws | PersonKind::Sso => format!("{name} may sign in again."),
                }
            }
            _ => format!("Nothing to undo: no removal refuses {name}."),
        };
        Ok(AllowedPerson {
            listed: listed(&self.identity.people.profile(admin, owner).await?),
            notes: vec![note],
        })
    }

    pub(super) async fn find(&self, admin: &Admin, name: &Label) -> Result<Owner> {
        self.identity.people.find(admin, name).await?.ok_or_else(|| {
            Refusal::new(
                Code::UnknownPerson,
                format_args!("nobody has the name or id {name}"),
                "`person list` shows everyone; `devvm-server vm list --owner NAME` also finds VMs that have no login",
            )
        })
    }

    async fn persons(&self, admin: &Admin, after: Option<&str>) -> Result<Page<Owner>> {
        let people = &self.identity.people;
        let last = match after {
            Some(id) => match people.find_by_id(admin, &parse_after(id)?).await? {
                Some(Owner::Person(person)) => Some(person),
                _ => return Err(bad_after()),
            },
            None => None,
        };
        let persons = people.persons(admin, last.as_ref()).await?;
        let next = persons
            .get(PAGE - 1)
            .map_or(AMONG_LOGINS, |last| last.id.as_str());
        Ok(Page {
            next: Some(next.to_owned()),
            items: persons.into_iter().map(Owner::Person).collect(),
        })
    }

    async fn lone_logins(&self, admin: &Admin, after: Option<&str>) -> Result<Page<Owner>> {
        let Page { items, next } = self.login_records(admin, false, after).await?;
        let lone = items
            .into_iter()
            .filter(|(login, _)| login.person_id.is_none());
        Ok(Page {
            items: lone.map(|(login, _)| Owner::Login(login)).collect(),
            next: next.map(|id| format!("{AMONG_LOGINS}{id}")),
        })
    }
}

fn listed(profile: &Profile) -> ListedPerson {
    let owner = &profile.owner;
    let in_force = profile
        .logins
        .iter()
        .filter(|(_, state)| *state == LoginState::Active);
    let groups: BTreeSet<_> = in_force.map(|(login, _)| login.group.clone()).collect();
    ListedPerson {
        id: owner.owner_id().id().to_owned(),
        name: owner.name().clone(),
        verified: owner.is_verified(),
        by: owner.way_in().to_owned(),
        state: profile.state.to_owned(),
        groups: groups.into_iter().collect(),
        vms: profile.vms.len(),
        created_at: owner.since(),
    }
}
