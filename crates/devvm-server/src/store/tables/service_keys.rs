//! Service keys.

use devvm_protocol::{Digest, GroupName, KeyId, ServiceKey};
use jiff::Timestamp;

use super::scope::Scope;
use super::sign_ins::{STATUS, WITH_STATUS, status};
use crate::model::{KeyRecord, KeyValidity, PersonId};
use crate::store::engine::{Error, PAGE, Query, Reader, Result, Row, Writer, query, text};

fn select_where(condition: &str) -> Query {
    query(format!(
        "SELECT service_keys.*, {STATUS}, (SELECT name FROM persons WHERE persons.id = person_id) AS person
         FROM service_keys {WITH_STATUS} WHERE {condition}"
    ))
}

/// A condition on `service_keys`: the key serves the group `$1`. A group's name has no `%` or `_`.
pub(super) const SERVES_GROUP: &str =
    "' ' || group_name || ' ' || other_groups || ' ' LIKE '% ' || $1 || ' %'";

fn record(row: Row) -> Result<KeyRecord> {
    let other_groups = row.text("other_groups")?.split_whitespace().map(str::parse);
    let other_groups = other_groups.collect::<std::result::Result<_, _>>();
    Ok(KeyRecord {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        other_groups: other_groups.map_err(|_| Error::Missing("group of a service key"))?,
        created_at: row.time("created_at")?,
        expires_at: row.maybe_time("expires_at")?,
        uses_left: row.maybe_count("uses_left")?,
        retired_at: row.maybe_time("retired_at")?,
        revoked_at: row.maybe_time("revoked_at")?,
        person_id: row.maybe("person_id")?,
        person: row.maybe("person")?,
        sign_in: status(&row)?.map(Box::new),
        by_admin: row.number("by_admin")? == 1,
        suspended_on: row.maybe_reading("suspended_on")?,
    })
}

impl Reader {
    pub async fn key(&mut self, id: &KeyId) -> Result<Option<KeyRecord>> {
        let select = select_where("id = $1").bind(id.as_str());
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
        let select = select_where("digest = $1").bind(digest.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// One page of keys, by their first group and then the oldest first.
    pub async fn keys(&mut self, after: Option<&KeyRecord>) -> Result<Vec<KeyRecord>> {
        select_where(&format!(
            "(group_name, created_at, id) > ($1, $2, $3) ORDER BY group_name, created_at, id LIMIT {PAGE}"
        ))
        .bind(after.map_or("", |key| key.group.as_str()))
        .bind(after.map_or(0, |key| key.created_at.as_millisecond()))
        .bind(after.map_or("", |key| key.id.as_str()))
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// The person's keys that are not revoked.
    pub async fn keys_of(&mut self, person: &PersonId) -> Result<Vec<KeyRecord>> {
        let select =
            select_where("service_keys.person_id = $1 AND revoked_at IS NULL ORDER BY created_at");
        let select = select.bind(person.as_str()).try_map(record);
        select.fetch_all(self.connection()).await
    }

    /// The shared keys that admit anyone at this moment.
    pub async fn active_shared_keys(&mut self, now: Timestamp) -> Result<Vec<KeyRecord>> {
        let select = select_where(
            "person_id IS NULL AND revoked_at IS NULL ORDER BY group_name, created_at",
        );
        let mut keys = select.try_map(record).fetch_all(self.connection()).await?;
        keys.retain(|key| key.validity(now) == KeyValidity::Active);
        Ok(keys)
    }

    /// Whether any key admits someone to the group at this moment.
    pub async fn has_active_key(&mut self, group: &GroupName, now: Timestamp) -> Result<bool> {
        let select = query(format!(
            "SELECT id FROM service_keys WHERE {SERVES_GROUP} AND COALESCE(revoked_at, retired_at) IS NULL
               AND (expires_at IS NULL OR expires_at > $2) AND COALESCE(uses_left, 1) > 0 LIMIT 1"
        ));
        let select = select.bind(group.as_str()).bind(now.as_millisecond());
        Ok(select.fetch_optional(self.connection()).await?.is_some())
    }

    /// The keys that are neither retired nor revoked. With `None`, those that were stored without
    /// their pin.
    pub async fn keys_with_pin(&mut self, pin: Option<Digest>) -> Result<Vec<(KeyId, GroupName)>> {
        query(
            "SELECT id, group_name FROM service_keys
             WHERE COALESCE(pin, 'unknown') = $1 AND retired_at IS NULL AND revoked_at IS NULL
             ORDER BY group_name, created_at",
        )
        .bind(text(pin).unwrap_or("unknown".to_owned()))
        .try_map(|row: Row| Ok((row.parsed("id")?, row.parsed("group_name")?)))
        .fetch_all(self.connection())
        .await
    }

    /// Of the keys with which VMs in this scope joined directly, those that are revoked or whose person
    /// signs in.
    pub async fn keys_in_doubt(&mut self, scope: &Scope) -> Result<Vec<KeyRecord>> {
        let select = select_where("(revoked_at IS NOT NULL OR claims IS NOT NULL) AND ");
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
                                       person_id, pin, other_groups, by_admin)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        )
        .bind(key.id.as_str())
        .bind(secret.digest().to_string())
        .bind(key.group.as_str())
        .bind(key.created_at.as_millisecond())
        .bind(key.expires_at.map(Timestamp::as_millisecond))
        .bind(key.uses_left.map(i64::from))
        .bind(text(key.person_id.as_ref()))
        .bind(text(secret.pin()).unwrap_or_default())
        .bind(GroupName::join(&key.other_groups, " "))
        .bind(i64::from(key.by_admin))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// Takes the group from each key that also serves others. Returns whether there was any.
    pub async fn take_group_from_keys(&mut self, group: &GroupName) -> Result<bool> {
        let select = select_where(&format!("other_groups <> '' AND {SERVES_GROUP}"));
        let select = select.bind(group.as_str()).try_map(record);
        let keys = select.fetch_all(self.connection()).await?;
        for key in &keys {
            let left: Vec<_> = key.groups().filter(|it| *it != group).cloned().collect();
            query("UPDATE service_keys SET group_name = $2, other_groups = $3 WHERE id = $1")
                .bind(key.id.as_str())
                .bind(left[0].as_str())
                .bind(GroupName::join(&left[1..], " "))
                .execute(self.connection())
                .await?;
        }
        Ok(!keys.is_empty())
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
