//! Developers' logins.

use devvm_protocol::{Digest, GroupName, Label, LoginId};
use jiff::{SignedDuration, Timestamp};

use super::leases::millis;
use super::scope::Scope;
use super::sign_ins::{STATUS, WITH_STATUS, status};
use crate::model::{LoginOrigin, LoginRecord, PersonId, is_verified};
use crate::store::engine::{Error, PAGE, Query, Reader, Result, Row, Writer, query, text};

const COLUMNS: &str = "logins.*, COALESCE(key_id, subject) AS origin,
    (SELECT revoked_at FROM service_keys WHERE service_keys.id = key_id) AS key_revoked_at,
    (SELECT by_admin FROM service_keys WHERE service_keys.id = key_id) AS by_admin";
const VM_COUNT: &str =
    "(SELECT COUNT(*) FROM vms WHERE login_id = logins.id AND state <> 'removed') AS vms";

fn select_where(condition: &str) -> Query {
    query(format!(
        "SELECT {COLUMNS}, {STATUS} FROM logins {WITH_STATUS} WHERE {condition}"
    ))
}

fn counted(row: Row) -> Result<(LoginRecord, u32)> {
    let vms = row.count("vms")?;
    Ok((record(row)?, vms))
}

fn origin(row: &Row) -> Result<LoginOrigin> {
    let kind = row.text("kind")?;
    let text = row.maybe_text("origin")?.or(row.maybe_text("claims")?);
    let origin = text.and_then(|text| LoginOrigin::from_stored(kind, text));
    origin.ok_or_else(|| Error::Other(format!("cannot read a login of the kind {kind}")))
}

/// Whether the owner is verified, in a row that has `person_id` and `login_kind`.
pub(in crate::store) fn verified(row: &Row) -> Result<bool> {
    let is_a_person = row.maybe_text("person_id")?.is_some();
    Ok(is_verified(is_a_person, row.maybe_text("login_kind")?))
}

fn record(row: Row) -> Result<LoginRecord> {
    let revocations = [
        row.maybe_time("revoked_at")?,
        row.maybe_time("key_revoked_at")?,
    ];
    Ok(LoginRecord {
        id: row.parsed("id")?,
        origin: origin(&row)?,
        group: row.parsed("group_name")?,
        owner: row.parsed("owner")?,
        person_id: row.maybe("person_id")?,
        sign_in: status(&row)?.map(Box::new),
        by_admin: row.maybe_number("by_admin")? == Some(1),
        computer: row.maybe("computer")?,
        created_at: row.time("created_at")?,
        logged_out_at: row.maybe_time("logged_out_at")?,
        has_idled_out: row.number("has_idled_out")? == 1,
        revoked_at: revocations.into_iter().flatten().min(),
        suspended_on: row.maybe_reading("suspended_on")?,
    })
}

impl Reader {
    pub async fn login(&mut self, id: &LoginId) -> Result<Option<LoginRecord>> {
        let select = select_where("id = $1").bind(id.as_str());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// For an id that another record holds, so that the login must be there.
    pub async fn existing_login(&mut self, id: &LoginId) -> Result<LoginRecord> {
        self.login(id).await?.ok_or(Error::Missing("login"))
    }

    pub async fn login_by_digest(&mut self, digest: Digest) -> Result<Option<LoginRecord>> {
        let select = select_where("digest = $1").bind(digest.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// One page of logins, the oldest first. Each comes with the number of its VMs that are not
    /// removed.
    pub async fn logins(&mut self, after: Option<&LoginRecord>) -> Result<Vec<(LoginRecord, u32)>> {
        let select = query(format!(
            "SELECT {COLUMNS}, {STATUS}, {VM_COUNT} FROM logins {WITH_STATUS}
             WHERE (created_at, id) > ($1, $2) ORDER BY created_at, id LIMIT {PAGE}"
        ))
        .bind(after.map_or(i64::MIN, |login| login.created_at.as_millisecond()))
        .bind(after.map_or("", |login| login.id.as_str()));
        select.try_map(counted).fetch_all(self.connection()).await
    }

    /// The oldest first.
    pub async fn logins_of(&mut self, person: &PersonId) -> Result<Vec<LoginRecord>> {
        select_where("person_id = $1 ORDER BY created_at")
            .bind(person.as_str())
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// The logins that have this name and no person, each with the number of its VMs.
    pub async fn lone_logins_named(&mut self, name: &Label) -> Result<Vec<(LoginRecord, u32)>> {
        query(format!(
            "SELECT {COLUMNS}, {STATUS}, {VM_COUNT} FROM logins {WITH_STATUS}
             WHERE person_id IS NULL AND LOWER(owner) = LOWER($1) ORDER BY created_at"
        ))
        .bind(name.as_str())
        .try_map(counted)
        .fetch_all(self.connection())
        .await
    }

    /// The logins that have not ended, have no VM, and have not been used since that reading.
    pub async fn idle_logins(
        &mut self,
        group: &GroupName,
        since: SignedDuration,
        most: usize,
    ) -> Result<Vec<LoginRecord>> {
        select_where(
            "logged_out_at IS NULL AND revoked_at IS NULL AND group_name = $1 AND used_on <= $2
               AND NOT EXISTS (
                   SELECT 1 FROM vms WHERE login_id = logins.id AND state IN ('active', 'lapsed'))
             LIMIT $3",
        )
        .bind(group.as_str())
        .bind(millis(since))
        .bind(most as i64)
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// The logins that may have lost their right to the VMs in this scope that depend on them. That
    /// leaves out the usual login, whose service key is all it needs, unless either was revoked or
    /// its person signs in.
    pub async fn logins_in_doubt(&mut self, scope: &Scope) -> Result<Vec<LoginRecord>> {
        let select = select_where(
            "(key_id IS NULL OR revoked_at IS NOT NULL OR claims IS NOT NULL
                    OR key_id IN (SELECT id FROM service_keys WHERE revoked_at IS NOT NULL)) AND ",
        );
        scope
            .with_vms(select, "logins", "login_id")
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// The logins that were made without a service key, and have VMs or are in their grace.
    pub async fn keyless_logins_with_vms_or_grace(&mut self) -> Result<Vec<LoginRecord>> {
        select_where("key_id IS NULL AND revoked_at IS NULL
               AND (suspended_on IS NOT NULL OR EXISTS (
                   SELECT 1 FROM vms WHERE login_id = logins.id AND state IN ('active', 'lapsed')))")
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// The logins that are suspended and have active VMs.
    pub async fn suspended_logins(&mut self) -> Result<Vec<LoginRecord>> {
        select_where(
            "suspended_on IS NOT NULL
               AND EXISTS (SELECT 1 FROM vms WHERE login_id = logins.id AND state = 'active')",
        )
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// Whether the group has a login by a service key that has not ended.
    pub async fn has_login_by_key(&mut self, group: &GroupName) -> Result<bool> {
        let select = query(
            "SELECT logins.id FROM logins JOIN service_keys ON service_keys.id = key_id
             WHERE logins.group_name = $1 AND logged_out_at IS NULL AND logins.revoked_at IS NULL
               AND service_keys.revoked_at IS NULL LIMIT 1",
        );
        let found = select
            .bind(group.as_str())
            .fetch_optional(self.connection());
        Ok(found.await?.is_some())
    }
}

impl Writer {
    pub async fn insert_login(
        &mut self,
        digest: Digest,
        login: &LoginRecord,
        reading: SignedDuration,
    ) -> Result<()> {
        query(
            "INSERT INTO logins (id, digest, key_id, group_name, owner, created_at, kind,
                                 person_id, subject, used_on, computer)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        )
        .bind(login.id.as_str())
        .bind(digest.to_string())
        .bind(text(login.origin.key_id()))
        .bind(login.group.as_str())
        .bind(login.owner.as_str())
        .bind(login.created_at.as_millisecond())
        .bind(login.origin.kind())
        .bind(text(login.person_id.as_ref()))
        .bind(login.origin.subject())
        .bind(millis(reading))
        .bind(text(login.computer.as_ref()))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    pub async fn log_out(&mut self, id: &LoginId, now: Timestamp) -> Result<()> {
        let update = query("UPDATE logins SET logged_out_at = $2 WHERE id = $1");
        update
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn mark_used(&mut self, id: &LoginId, reading: SignedDuration) -> Result<()> {
        query("UPDATE logins SET used_on = $2 WHERE id = $1")
            .bind(id.as_str())
            .bind(millis(reading))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn end_idle_login(&mut self, id: &LoginId, now: Timestamp) -> Result<()> {
        query("UPDATE logins SET logged_out_at = $2, has_idled_out = 1 WHERE id = $1")
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn revoke_login(&mut self, id: &LoginId, now: Timestamp) -> Result<()> {
        let update =
            query("UPDATE logins SET revoked_at = $2 WHERE id = $1 AND revoked_at IS NULL");
        update
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
