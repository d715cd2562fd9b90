//! Developers' logins.

use devvm_protocol::{Arn, Digest, GroupName, KeyId, Label, LoginId};
use jiff::Timestamp;

use super::{Holder, PAGE, PersonId, Reader, Result, Row, Writer, query, text};

#[derive(Debug, Clone)]
pub struct LoginRecord {
    pub id: LoginId,
    pub origin: LoginOrigin,
    pub group: GroupName,
    pub owner: Label,
    /// Absent if the login is a person by itself.
    pub person_id: Option<PersonId>,
    pub created_at: Timestamp,
    pub logged_out_at: Option<Timestamp>,
    /// When it or its service key was revoked, whichever came first.
    pub revoked_at: Option<Timestamp>,
}

/// What was shown to get a login.
#[derive(Debug, Clone)]
pub enum LoginOrigin {
    Key(KeyId),
    /// With who STS said that it was.
    Aws(Arn),
}

impl LoginRecord {
    /// Whether someone has vouched for `owner`. Otherwise it was typed.
    pub fn is_verified(&self) -> bool {
        self.person_id.is_some() || self.origin.key_id().is_none()
    }

    /// What it was made with. These words appear in JSON, so they never change.
    pub fn way_in(&self) -> &'static str {
        match self.origin {
            LoginOrigin::Key(_) if self.person_id.is_some() => "personal_key",
            LoginOrigin::Key(_) => "shared_key",
            LoginOrigin::Aws(_) => "aws",
        }
    }

    pub fn holder(&self) -> Holder {
        match &self.person_id {
            Some(id) => Holder::Person(id.clone()),
            None => Holder::Login(self.id.clone()),
        }
    }
}

impl LoginOrigin {
    pub fn key_id(&self) -> Option<&KeyId> {
        match self {
            Self::Key(id) => Some(id),
            Self::Aws(_) => None,
        }
    }

    pub fn aws_arn(&self) -> Option<&Arn> {
        match self {
            Self::Key(_) => None,
            Self::Aws(arn) => Some(arn),
        }
    }
}

const COLUMNS: &str =
    "*, (SELECT revoked_at FROM service_keys WHERE service_keys.id = key_id) AS key_revoked_at";
const VM_COUNT: &str =
    "(SELECT COUNT(*) FROM vms WHERE login_id = logins.id AND state <> 'removed') AS vms";

fn counted(row: Row) -> Result<(LoginRecord, u32)> {
    let vms = row.count("vms")?;
    Ok((record(row)?, vms))
}

fn record(row: Row) -> Result<LoginRecord> {
    let origin = match row.maybe("aws_arn")? {
        Some(arn) => LoginOrigin::Aws(arn),
        None => LoginOrigin::Key(row.parsed("key_id")?),
    };
    let revocations = [
        row.maybe_time("revoked_at")?,
        row.maybe_time("key_revoked_at")?,
    ];
    Ok(LoginRecord {
        id: row.parsed("id")?,
        origin,
        group: row.parsed("group_name")?,
        owner: row.parsed("owner")?,
        person_id: row.maybe("person_id")?,
        created_at: row.time("created_at")?,
        logged_out_at: row.maybe_time("logged_out_at")?,
        revoked_at: revocations.into_iter().flatten().min(),
    })
}

impl Reader {
    pub async fn login(&mut self, id: &LoginId) -> Result<Option<LoginRecord>> {
        let select = query(format!("SELECT {COLUMNS} FROM logins WHERE id = $1")).bind(id.as_str());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    pub async fn login_by_digest(&mut self, digest: Digest) -> Result<Option<LoginRecord>> {
        let select = query(format!("SELECT {COLUMNS} FROM logins WHERE digest = $1"))
            .bind(digest.to_string());
        select
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// One page of them, the oldest first. Each comes with the number of its VMs that are not removed.
    pub async fn logins(&mut self, after: Option<&LoginRecord>) -> Result<Vec<(LoginRecord, u32)>> {
        let select = query(format!(
            "SELECT {COLUMNS}, {VM_COUNT}
             FROM logins WHERE (created_at, id) > ($1, $2) ORDER BY created_at, id LIMIT {PAGE}"
        ))
        .bind(after.map_or(i64::MIN, |login| login.created_at.as_millisecond()))
        .bind(after.map_or("", |login| login.id.as_str()));
        select.try_map(counted).fetch_all(self.connection()).await
    }

    /// The oldest first.
    pub async fn logins_of(&mut self, person: &PersonId) -> Result<Vec<LoginRecord>> {
        query(format!(
            "SELECT {COLUMNS} FROM logins WHERE person_id = $1 ORDER BY created_at"
        ))
        .bind(person.as_str())
        .try_map(record)
        .fetch_all(self.connection())
        .await
    }

    /// Those that have this name and no person, each with the number of its VMs.
    pub async fn lone_logins_named(&mut self, name: &Label) -> Result<Vec<(LoginRecord, u32)>> {
        query(format!(
            "SELECT {COLUMNS}, {VM_COUNT} FROM logins
             WHERE person_id IS NULL AND LOWER(owner) = LOWER($1) ORDER BY created_at"
        ))
        .bind(name.as_str())
        .try_map(counted)
        .fetch_all(self.connection())
        .await
    }

    /// Those with a login by a service key that has not ended.
    pub async fn groups_with_logins(&mut self) -> Result<Vec<GroupName>> {
        let select = query(
            "SELECT DISTINCT group_name FROM service_keys WHERE revoked_at IS NULL AND EXISTS (
                 SELECT 1 FROM logins WHERE key_id = service_keys.id
                   AND logins.revoked_at IS NULL AND logged_out_at IS NULL)",
        );
        select
            .try_map(|row: Row| row.parsed("group_name"))
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    pub async fn insert_login(&mut self, digest: Digest, login: &LoginRecord) -> Result<()> {
        query(
            "INSERT INTO logins (id, digest, key_id, group_name, owner, created_at, aws_arn,
                                 person_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(login.id.as_str())
        .bind(digest.to_string())
        .bind(text(login.origin.key_id()))
        .bind(login.group.as_str())
        .bind(login.owner.as_str())
        .bind(login.created_at.as_millisecond())
        .bind(text(login.origin.aws_arn()))
        .bind(text(login.person_id.as_ref()))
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
