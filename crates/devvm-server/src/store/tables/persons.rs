//! The table of persons.

use devvm_protocol::Label;
use jiff::Timestamp;

use crate::model::{PersonId, PersonKind, PersonRecord};
use crate::store::engine::{Error, PAGE, Reader, Result, Row, Writer, query};

fn record(row: Row) -> Result<PersonRecord> {
    let kind = match row.text("kind")? {
        "personal_key" => PersonKind::PersonalKey,
        "aws" => PersonKind::Aws,
        "sso" => PersonKind::Sso,
        _ => return Err(Error::Missing("kind of person")),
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

    /// One page of persons, by name.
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
    /// Also revokes the person's logins and personal keys.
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

    /// The person's logins and VMs follow.
    pub async fn rename_person(&mut self, id: &PersonId, name: &Label) -> Result<()> {
        for sql in [
            "UPDATE persons SET name = $2 WHERE id = $1",
            "UPDATE logins SET owner = $2 WHERE person_id = $1",
            "UPDATE vms SET owner = $2, recheck_at = 0 WHERE person_id = $1",
        ] {
            let update = query(sql).bind(id.as_str()).bind(name.as_str());
            update.execute(self.connection()).await?;
        }
        Ok(())
    }

    /// From now on, the person is known by their sign-in, under the same id.
    pub async fn know_by_sign_in(&mut self, id: &PersonId, known_by: &str) -> Result<()> {
        let update = query("UPDATE persons SET kind = 'sso', known_by = $2 WHERE id = $1");
        let update = update.bind(id.as_str()).bind(known_by);
        update.execute(self.connection()).await.map(drop)
    }

    /// Gives `heir` all the keys, logins and VMs of a person who does not sign in, and forgets that one.
    pub async fn merge_person(&mut self, id: &PersonId, heir: &PersonRecord) -> Result<()> {
        for table in ["service_keys", "logins", "vms"] {
            let update = query(format!(
                "UPDATE {table} SET person_id = $2 WHERE person_id = $1"
            ));
            let update = update.bind(id.as_str()).bind(heir.id.as_str());
            update.execute(self.connection()).await?;
        }
        let delete = query("DELETE FROM persons WHERE id = $1").bind(id.as_str());
        delete.execute(self.connection()).await?;
        self.rename_person(&heir.id, &heir.name).await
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
