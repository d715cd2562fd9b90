//! Service keys.

use devvm_protocol::{Digest, KeyId, ServiceKey};
use jiff::Timestamp;

use super::scope::Scope;
use crate::model::KeyRecord;
use crate::store::engine::{Error, Reader, Result, Row, Writer, query, text};

const SELECT: &str =
    "SELECT *, (SELECT name FROM persons WHERE persons.id = person_id) AS person FROM service_keys";

fn record(row: Row) -> Result<KeyRecord> {
    Ok(KeyRecord {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        created_at: row.time("created_at")?,
        expires_at: row.maybe_time("expires_at")?,
        uses_left: row.maybe_count("uses_left")?,
        retired_at: row.maybe_time("retired_at")?,
        revoked_at: row.maybe_time("revoked_at")?,
        person_id: row.maybe("person_id")?,
        person: row.maybe("person")?,
    })
}

impl Reader {
    pub async fn key(&mut self, id: &KeyId) -> Result<Option<KeyRecord>> {
        let select = query(format!("{SELECT} WHERE id = $1")).bind(id.as_str());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// For an id that another record holds, so that the key must be there.
    pub async fn existing_key(&mut self, id: &KeyId) -> Result<KeyRecord> {
        self.key(id).await?.ok_or(Error::Missing("service key"))
    }

    pub async fn key_by_digest(&mut self, digest: Digest) -> Result<Option<KeyRecord>> {
        let select = query(format!("{SELECT} WHERE digest = $1")).bind(digest.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    pub async fn keys(&mut self) -> Result<Vec<KeyRecord>> {
        let select = query(format!("{SELECT} ORDER BY group_name, created_at"));
        select.try_map(record).fetch_all(self.connection()).await
    }

    /// The keys that are neither retired nor revoked. With `None`, those that were stored without
    /// their pin.
    pub async fn keys_with_pin(&mut self, pin: Option<Digest>) -> Result<Vec<KeyRecord>> {
        let select = query(format!(
            "{SELECT} WHERE COALESCE(pin, 'unknown') = $1 AND retired_at IS NULL AND revoked_at IS NULL
             ORDER BY group_name, created_at"
        ));
        let select = select.bind(text(pin).unwrap_or("unknown".to_owned()));
        select.try_map(record).fetch_all(self.connection()).await
    }

    /// The revoked keys with which VMs in this scope joined directly.
    pub async fn keys_in_doubt(&mut self, scope: &Scope) -> Result<Vec<KeyRecord>> {
        let select = query(format!("{SELECT} WHERE revoked_at IS NOT NULL AND "));
        scope
            .with_vms(select, "service_keys", "key_id")
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// How many of the logins that were made with the key have not ended by themselves.
    pub async fn count_logins_of_key(&mut self, id: &KeyId) -> Result<u32> {
        let count = query(
            "SELECT COUNT(*) AS logins FROM logins
             WHERE key_id = $1 AND logged_out_at IS NULL AND revoked_at IS NULL",
        );
        let row = count.bind(id.as_str()).fetch_one(self.connection()).await?;
        row.count("logins")
    }
}

impl Writer {
    pub async fn insert_key(&mut self, secret: &ServiceKey, key: &KeyRecord) -> Result<()> {
        query(
            "INSERT INTO service_keys (id, digest, group_name, created_at, expires_at, uses_left,
                                       person_id, pin)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(key.id.as_str())
        .bind(secret.digest().to_string())
        .bind(key.group.as_str())
        .bind(key.created_at.as_millisecond())
        .bind(key.expires_at.map(Timestamp::as_millisecond))
        .bind(key.uses_left.map(i64::from))
        .bind(text(key.person_id.as_ref()))
        .bind(text(secret.pin()).unwrap_or_default())
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn count_use(&mut self, id: &KeyId) -> Result<()> {
        let update = query("UPDATE service_keys SET uses_left = uses_left - 1 WHERE id = $1");
        update.bind(id.as_str()).execute(self.connection()).await?;
        Ok(())
    }

    pub async fn retire_key(&mut self, id: &KeyId, now: Timestamp) -> Result<()> {
        let sql = "UPDATE service_keys SET retired_at = $2 WHERE id = $1 AND retired_at IS NULL";
        query(sql)
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// This ends its logins too, since a login is read together with its key.
    pub async fn revoke_key(&mut self, id: &KeyId, now: Timestamp) -> Result<()> {
        query("UPDATE service_keys SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL")
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
