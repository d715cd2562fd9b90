//! Persons: finding the one whom a credential vouches for, shutting one out, and letting one back.

use std::sync::Arc;

use devvm_local::terminal::minute;
use devvm_protocol::{Code, Label};

use crate::audit::{Action, AuditEntry};
use crate::clock::Clock;
use crate::model::{Admin, Owner, PersonId, PersonKind, PersonRecord, Policy, Refusal, Result};
use crate::store::{Store, Writer};

#[derive(Clone)]
pub struct People {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) clock: Clock,
}

impl People {
    /// Revokes the owner's logins and personal keys, and refuses their sign-in. Their VMs are left
    /// to the caller.
    pub(crate) async fn shut_out(
        &self,
        writer: &mut Writer,
        admin: &Admin,
        owner: &Owner,
    ) -> Result<()> {
        let now = self.clock.now();
        match owner {
            Owner::Person(person) if writer.person(&person.id).await?.is_none() => {
                let detail = format!(
                    "{} has just been merged into someone who signs in",
                    person.name
                );
                return Err(Refusal::new(
                    Code::UnknownPerson,
                    detail,
                    "run the command again",
                ));
            }
            Owner::Person(person) => writer.remove_person(&person.id, now).await?,
            Owner::Login(login) => writer.revoke_login(&login.id, now).await?,
        }
        let entry = AuditEntry::of_person(Action::RemovePerson, owner);
        entry.record(writer, admin.actor(), now).await
    }

    /// What was revoked or removed stays so.
    pub async fn allow(&self, admin: &Admin, person: &PersonRecord) -> Result<()> {
        let mut writer = self.store.write().await?;
        writer.allow_person(&person.id).await?;
        AuditEntry::of_person(Action::AllowPerson, &Owner::Person(person.clone()))
            .record(&mut writer, admin.actor(), self.clock.now())
            .await?;
        Ok(writer.commit().await?)
    }

    /// Also refuses a person who has been removed.
    pub(in crate::identity) async fn find_or_add(
        &self,
        writer: &mut Writer,
        kind: PersonKind,
        known_by: &str,
        name: &Label,
    ) -> Result<PersonRecord> {
        if let Some(person) = writer.person_known_by(kind, known_by).await? {
            check_not_removed(&person)?;
            return Ok(person);
        }
        let person = PersonRecord {
            id: PersonId::draw(),
            kind,
            name: name.clone(),
            created_at: self.clock.now(),
            removed_at: None,
        };
        writer.insert_person(known_by, &person).await?;
        Ok(person)
    }
}

pub(in crate::identity) fn check_not_removed(person: &PersonRecord) -> Result<()> {
    let PersonRecord { id, name, .. } = person;
    let Some(when) = person.removed_at.map(minute) else {
        return Ok(());
    };
    Err(Refusal::new(
        Code::PersonRemoved,
        format_args!("the operator or an admin removed {name} on {when}"),
        format_args!("either can undo that with `person allow {id}`"),
    ))
}
