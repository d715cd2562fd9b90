//! Persons: finding the one whom a credential vouches for.

use devvm_protocol::{Code, Label};

use super::Access;
use crate::clock::minute;
use crate::registry::{Refusal, Result};
use crate::store::{PersonId, PersonKind, PersonRecord, Writer};

impl Access {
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
