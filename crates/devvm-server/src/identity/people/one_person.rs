//! One human is one person: a personal key for the verified name of someone who signs in is that
//! person's, whichever came first.

use devvm_protocol::{Code, Label};

use super::lookup::by_id;
use super::persons::{People, check_not_removed};
use crate::audit::{Action, AuditEntry};
use crate::identity::rules::is_same_name;
use crate::model::{Actor, Claims, Owner, PersonId, PersonKind, PersonRecord, Refusal, Result};
use crate::store::{self, Reader, Writer};

impl People {
    /// The person whom a new personal key for this name belongs to.
    pub(in crate::identity) async fn find_or_add_for_key(
        &self,
        writer: &mut Writer,
        name: &Label,
    ) -> Result<PersonRecord> {
        if let Some(owner) = by_id(writer, name.as_str()).await? {
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("{name} is an id, which stands for {}", owner.name()),
                "give --person a name",
            ));
        }
        let mut found = self.signed_in_as(writer, name).await?;
        if found.len() > 1 {
            found.retain(|it| it.removed_at.is_none());
        }
        match found.as_slice() {
            [] => {
                let known_by = key_holder_known_by(name.as_str());
                self.find_or_add(writer, PersonKind::PersonalKey, &known_by, name)
                    .await
            }
            [person] => {
                check_not_removed(person)?;
                let sign_in = writer.sign_in(&person.id).await?;
                if !sign_in.is_some_and(|it| it.is_live()) {
                    return Err(Refusal::new(
                        Code::InvalidRequest,
                        format_args!(
                            "the sign-in of {name} has ended, so a key of theirs would not work"
                        ),
                        "have them sign in again first; for a key that is to work by itself, choose another name",
                    ));
                }
                Ok(person.clone())
            }
            several => Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("{} people sign in as {name}", several.len()),
                "remove the ones who have left, or choose another name",
            )),
        }
    }

    /// The person who has just signed in. At their first sign-in they keep the id that their personal
    /// keys have given them, and a removal under that name refuses them.
    pub(in crate::identity) async fn find_or_add_for_sign_in(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        claims: &Claims,
    ) -> Result<PersonRecord> {
        let known_by = format!("{} {}", claims.issuer(), claims.subject());
        if writer
            .person_known_by(PersonKind::Sso, &known_by)
            .await?
            .is_none()
            && let Some(holder) = self.key_holder(writer, claims).await?
        {
            check_not_removed(&holder)?;
            writer.know_by_sign_in(&holder.id, &known_by).await?;
            let entry = AuditEntry::of_person(Action::MergePerson, &Owner::Person(holder));
            entry.record(writer, actor, self.clock.now()).await?;
        }
        self.find_or_add(writer, PersonKind::Sso, &known_by, &claims.name())
            .await
    }

    /// Gives someone who signs in all that belongs to the holder of a personal key under their
    /// verified name. If either has been removed, the operator has told them apart.
    pub(in crate::identity) async fn take_in_key_holder(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        id: &PersonId,
        claims: &Claims,
    ) -> Result<()> {
        let Some(holder) = self.key_holder(writer, claims).await? else {
            return Ok(());
        };
        let person = writer
            .person(id)
            .await?
            .ok_or(store::Error::Missing("person"))?;
        if holder.removed_at.or(person.removed_at).is_some() {
            return Ok(());
        }
        writer.merge_person(&holder.id, &person).await?;
        AuditEntry::of_person(Action::MergePerson, &Owner::Person(person))
            .detail(format!("person {id}, who was also person {}", holder.id))
            .record(writer, actor, self.clock.now())
            .await
    }

    /// Those who sign in, and whose verified name this is.
    pub(super) async fn signed_in_as(
        &self,
        reader: &mut Reader,
        name: &Label,
    ) -> Result<Vec<PersonRecord>> {
        let settings = self.policy.settings();
        let mut found = Vec::new();
        for person in reader.persons_named(name).await? {
            let sign_in = reader.sign_in(&person.id).await?;
            let verified = sign_in
                .as_ref()
                .and_then(|it| it.identity.claims.verified_name(&settings));
            if verified.is_some_and(|it| is_same_name(it, name)) {
                found.push(person);
            }
        }
        Ok(found)
    }

    async fn key_holder(
        &self,
        reader: &mut Reader,
        claims: &Claims,
    ) -> Result<Option<PersonRecord>> {
        match claims.verified_name(&self.policy.settings()) {
            Some(name) => key_holder_named(reader, name).await,
            None => Ok(None),
        }
    }
}

/// The person whom personal keys have given this name, and who does not sign in.
pub(in crate::identity) async fn key_holder_named(
    reader: &mut Reader,
    name: &str,
) -> Result<Option<PersonRecord>> {
    let known_by = key_holder_known_by(name);
    Ok(reader
        .person_known_by(PersonKind::PersonalKey, &known_by)
        .await?)
}

/// Keys with the same name, in any letter case, are one person's.
fn key_holder_known_by(name: &str) -> String {
    name.to_lowercase()
}
