//! Persons: finding the one whom a credential vouches for, shutting one out, and letting one back.

use devvm_protocol::{Code, Label};

use super::access::Access;
use super::proofs::Operator;
use crate::audit::{Action, Entry};
use crate::clock::minute;
use crate::model::{Refusal, Result, Somebody};
use crate::store::{PersonId, PersonKind, PersonRecord, Writer};

impl Access {
    /// Revokes their logins and personal keys, and refuses their sign-in. Their VMs are left to the
    /// caller.
    pub(crate) async fn shut_out(
        &self,
        writer: &mut Writer,
        operator: &Operator,
        somebody: &Somebody,
    ) -> Result<()> {
        let now = self.clock.now();
        match somebody {
            Somebody::Person(person) => writer.remove_person(&person.id, now).await?,
            Somebody::Login(login) => writer.revoke_login(&login.id, now).await?,
        }
        let entry = Entry::of_person(Action::RemovePerson, somebody);
        entry.record(writer, &operator.actor, now).await
    }

    /// What was revoked or removed stays so.
    pub async fn allow_person(&self, operator: &Operator, person: &PersonRecord) -> Result<()> {
        let mut writer = self.store.write().await?;
        writer.allow_person(&person.id).await?;
        Entry::of_person(Action::AllowPerson, &Somebody::Person(person.clone()))
            .record(&mut writer, &operator.actor, self.clock.now())
            .await?;
        Ok(writer.commit().await?)
    }

    /// Adds them if they are new. Refuses one whom the operator has removed.
    pub(super) async fn person_known_by(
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

pub(super) fn check_not_removed(person: &PersonRecord) -> Result<()> {
    let PersonRecord { id, name, .. } = person;
    let Some(when) = person.removed_at.map(minute) else {
        return Ok(());
    };
    Err(Refusal::new(
        Code::PersonRemoved,
        format_args!("the operator removed {name} on {when}"),
        format_args!("the operator can undo that with `devvm-server person allow {id}`"),
    ))
}
