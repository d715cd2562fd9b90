//! Persons: those who are known as the same in all their logins.

use std::fmt;
use std::str::FromStr;

use devvm_protocol::{Invalid, Label, LoginId};
use jiff::Timestamp;
use serde::Serialize;

use crate::store::PAGE;
use crate::store::engine::{Reader, Result, Row, Writer, query};

/// It has the form of a login's id, since that stands in for it where a login has no person.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct PersonId(LoginId);

#[derive(Debug, Clone)]
pub struct PersonRecord {
    pub id: PersonId,
    pub kind: PersonKind,
    pub name: Label,
    pub created_at: Timestamp,
    /// Set by `person remove`, and cleared by `person allow`.
    pub removed_at: Option<Timestamp>,
}

/// Who vouches for a person.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PersonKind {
    PersonalKey,
    Aws,
    Sso,
}

impl PersonId {
    pub fn draw() -> Self {
        let digits = format!("{:012x}", rand::random::<u64>() >> 16);
        digits.parse().expect("they are 12 hex digits")
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl FromStr for PersonId {
    type Err = Invalid;

    fn from_str(text: &str) -> std::result::Result<Self, Invalid> {
        text.parse().map(Self)
    }
}

impl fmt::Display for PersonId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl PersonKind {
    /// These are stored and appear in JSON, so they never change.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PersonalKey => "personal_key",
            Self::Aws => "aws",
            Self::Sso => "sso",
        }
    }
}

fn record(row: Row) -> Result<PersonRecord> {
    let kind = match row.text("kind")? {
        "personal_key" => PersonKind::PersonalKey,
        "aws" => PersonKind::Aws,
        _ => PersonKind::Sso,
    };
    Ok(PersonRecord {
        id: row.parsed("id")?,
        kind,
        name: row.parsed("name")?,
        created_at: row.time("created_at")?,
        removed_at: row.maybe_time("removed_at")?,
    })
}

impl Reader {
    pub async fn person(&mut self, id: &PersonId) -> Result<Option<PersonRecord>> {
        query("SELECT * FROM persons WHERE id = $1")
            .bind(id.as_str())
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    pub async fn person_known_by(
        &mut self,
        kind: PersonKind,
        known_by: &str,
    ) -> Result<Option<PersonRecord>> {
        query("SELECT * FROM persons WHERE kind = $1 AND known_by = $2")
            .bind(kind.as_str())
            .bind(known_by)
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    pub async fn persons_named(&mut self, name: &Label) -> Result<Vec<PersonRecord>> {
        query("SELECT * FROM persons WHERE LOWER(name) = LOWER($1) ORDER BY created_at")
            .bind(name.as_str())
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// One page of them, by name.
    pub async fn persons(&mut self, after: Option<&PersonRecord>) -> Result<Vec<PersonRecord>> {
        query(format!(
            "SELECT * FROM persons WHERE (name, id) > ($1, $2) ORDER BY name, id LIMIT {PAGE}"
        ))
        .bind(after.map_or("", |person| person.name.as_str()))
        .bind(after.map_or("", |person| person.id.as_str()))
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }
}

impl Writer {
    /// Also revokes their logins and personal keys.
    pub async fn remove_person(&mut self, id: &PersonId, now: Timestamp) -> Result<()> {
        for sql in [
            "UPDATE persons SET removed_at = $2 WHERE id = $1 AND removed_at IS NULL",
            "UPDATE logins SET revoked_at = $2 WHERE person_id = $1 AND revoked_at IS NULL",
            "UPDATE service_keys SET revoked_at = $2 WHERE person_id = $1 AND revoked_at IS NULL",
        ] {
            let update = query(sql).bind(id.as_str()).bind(now.as_millisecond());
            update.execute(self.connection()).await?;
        }
        Ok(())
    }

    /// Their logins and VMs follow.
    pub async fn rename_person(&mut self, id: &PersonId, name: &Label) -> Result<()> {
        for sql in [
            "UPDATE persons SET name = $2 WHERE id = $1",
            "UPDATE logins SET owner = $2 WHERE person_id = $1",
            "UPDATE vms SET owner = $2 WHERE person_id = $1",
        ] {
            let update = query(sql).bind(id.as_str()).bind(name.as_str());
            update.execute(self.connection()).await?;
        }
        Ok(())
    }

    pub async fn allow_person(&mut self, id: &PersonId) -> Result<()> {
        let update = query("UPDATE persons SET removed_at = NULL WHERE id = $1");
        update.bind(id.as_str()).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn insert_person(&mut self, known_by: &str, person: &PersonRecord) -> Result<()> {
        query(
            "INSERT INTO persons (id, kind, known_by, name, created_at) VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(person.id.as_str())
        .bind(person.kind.as_str())
        .bind(known_by)
        .bind(person.name.as_str())
        .bind(person.created_at.as_millisecond())
        .execute(self.connection())
        .await?;
        Ok(())
    }
}
