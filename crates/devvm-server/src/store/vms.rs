//! VMs: the state that the master is to be in.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, Label, PublicKey, VmId};
use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query, query_scalar};

use super::{Columns, Result, Tx, text};

#[derive(Debug, Clone)]
pub struct VmRecord {
    pub vm: Vm,
    pub public_key: PublicKey,
    pub token: Option<Digest>,
    pub login_id: Option<String>,
    pub key_id: Option<String>,
    /// Whether the master has been made to match the state.
    pub applied: bool,
}

/// Whom a VM belongs to.
pub struct Holder {
    pub login_id: Option<String>,
    pub key_id: Option<String>,
    pub owner: Label,
}

impl VmRecord {
    /// An active VM that is yet to be applied, and has no agent or machine.
    pub fn new(
        id: &VmId,
        group: &GroupName,
        key: PublicKey,
        holder: Holder,
        now: Timestamp,
    ) -> Self {
        let Holder { login_id, key_id, owner } = holder;
        let vm = Vm {
            id: id.clone(),
            group: group.clone(),
            state: VmState::Active,
            owner,
            verified: false,
            project: None,
            name: None,
            machine_id: None,
            created_at: now,
            seen_at: now,
            has_agent: false,
            cause: None,
        };
        Self { vm, public_key: key, token: None, login_id, key_id, applied: false }
    }
}

macro_rules! select_vms {
    ($condition:literal) => {
        query(concat!(
            "SELECT vms.*, machines.project, machines.name,
                (SELECT aws_arn FROM logins WHERE logins.id = vms.login_id) AS aws_arn
             FROM vms LEFT JOIN machines ON machines.id = vms.machine_id WHERE ",
            $condition
        ))
    };
}

fn summary(row: &SqliteRow) -> Result<Vm> {
    Ok(Vm {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        state: match row.try_get("state")? {
            "active" => VmState::Active,
            "lapsed" => VmState::Lapsed,
            _ => VmState::Removed,
        },
        owner: row.parsed("owner")?,
        verified: row.try_get::<Option<&str>, _>("aws_arn")?.is_some(),
        project: row.maybe("project")?,
        name: row.maybe("name")?,
        machine_id: row.maybe("machine_id")?,
        created_at: row.time("created_at")?,
        seen_at: row.time("seen_at")?,
        has_agent: row.try_get::<Option<&str>, _>("token_digest")?.is_some(),
        cause: row.try_get("cause")?,
    })
}

fn record(row: SqliteRow) -> Result<VmRecord> {
    Ok(VmRecord {
        vm: summary(&row)?,
        public_key: row.parsed("public_key")?,
        token: row.maybe("token_digest")?,
        login_id: row.try_get("login_id")?,
        key_id: row.try_get("key_id")?,
        applied: row.try_get("applied")?,
    })
}

impl Tx {
    pub async fn vm(&mut self, id: &VmId) -> Result<Option<VmRecord>> {
        let select = select_vms!("vms.id = $1").bind(id.as_str());
        select.try_map(record).fetch_optional(&mut *self.0).await
    }

    pub async fn vm_by_token(&mut self, token: Digest) -> Result<Option<VmRecord>> {
        let select = select_vms!("token_digest = $1").bind(token.to_string());
        select.try_map(record).fetch_optional(&mut *self.0).await
    }

    /// The machine's one VM that is not removed.
    pub async fn vm_of_machine(&mut self, machine: Digest) -> Result<Option<VmRecord>> {
        let select = select_vms!("machine_id = $1 AND state <> 'removed'");
        select.bind(machine.to_string()).try_map(record).fetch_optional(&mut *self.0).await
    }

    pub async fn vms_of_login(&mut self, login_id: &str) -> Result<Vec<Vm>> {
        let select = select_vms!("login_id = $1 AND state <> 'removed' ORDER BY created_at");
        select.bind(login_id).try_map(|row| summary(&row)).fetch_all(&mut *self.0).await
    }

    pub async fn vms(&mut self, group: Option<&GroupName>, removed_too: bool) -> Result<Vec<Vm>> {
        select_vms!(
            "($1 IS NULL OR vms.group_name = $1) AND ($2 OR state <> 'removed') ORDER BY created_at"
        )
        .bind(text(group))
        .bind(removed_too)
        .try_map(|row| summary(&row))
        .fetch_all(&mut *self.0)
        .await
    }

    pub async fn vms_to_apply(&mut self) -> Result<Vec<VmId>> {
        let select = query("SELECT id FROM vms WHERE applied = 0");
        select.try_map(|row: SqliteRow| row.parsed("id")).fetch_all(&mut *self.0).await
    }

    pub async fn vms_of_machine_to_apply(&mut self, machine: Digest) -> Result<Vec<VmId>> {
        let select = query("SELECT id FROM vms WHERE applied = 0 AND machine_id = $1");
        let select = select.bind(machine.to_string());
        select.try_map(|row: SqliteRow| row.parsed("id")).fetch_all(&mut *self.0).await
    }

    pub async fn active_in_group(&mut self, group: &GroupName) -> Result<u32> {
        let select = query_scalar("SELECT active FROM group_sizes WHERE group_name = $1");
        Ok(select.bind(group.as_str()).fetch_optional(&mut *self.0).await?.unwrap_or(0))
    }

    /// Inserts an active VM that is yet to be applied.
    pub async fn insert_vm(&mut self, new: &VmRecord) -> Result<()> {
        query(
            "INSERT INTO vms (id, group_name, state, applied, public_key, token_digest, machine_id,
                              login_id, key_id, owner, created_at, seen_at)
             VALUES ($1, $2, 'active', 0, $3, $4, $5, $6, $7, $8, $9, $9)",
        )
        .bind(new.vm.id.as_str())
        .bind(new.vm.group.as_str())
        .bind(new.public_key.as_str())
        .bind(text(new.token))
        .bind(text(new.vm.machine_id))
        .bind(&new.login_id)
        .bind(&new.key_id)
        .bind(new.vm.owner.as_str())
        .bind(new.vm.created_at.as_millisecond())
        .execute(&mut *self.0)
        .await
        .map(drop)
    }

    /// Also notes that the master has to follow.
    pub async fn set_state(
        &mut self,
        id: &VmId,
        state: VmState,
        cause: Option<&str>,
    ) -> Result<()> {
        query("UPDATE vms SET state = $2, cause = $3, lost = 0, applied = 0 WHERE id = $1")
            .bind(id.as_str())
            .bind(state.to_string())
            .bind(cause)
            .execute(&mut *self.0)
            .await
            .map(drop)
    }

    /// Does nothing if the VM has since gone from active to inactive, or back.
    pub async fn mark_applied(&mut self, id: &VmId, as_active: bool) -> Result<()> {
        let update = query("UPDATE vms SET applied = 1 WHERE id = $1 AND (state = 'active') = $2");
        update.bind(id.as_str()).bind(as_active).execute(&mut *self.0).await.map(drop)
    }

    pub async fn set_holder(&mut self, id: &VmId, holder: &Holder) -> Result<()> {
        query("UPDATE vms SET login_id = $2, key_id = $3, owner = $4 WHERE id = $1")
            .bind(id.as_str())
            .bind(&holder.login_id)
            .bind(&holder.key_id)
            .bind(holder.owner.as_str())
            .execute(&mut *self.0)
            .await
            .map(drop)
    }

    pub async fn set_keys(
        &mut self,
        id: &VmId,
        key: &PublicKey,
        token: Option<Digest>,
    ) -> Result<()> {
        let update = query("UPDATE vms SET public_key = $2, token_digest = $3 WHERE id = $1")
            .bind(id.as_str());
        update.bind(key.as_str()).bind(text(token)).execute(&mut *self.0).await.map(drop)
    }

    pub async fn set_machine(&mut self, id: &VmId, machine: Digest) -> Result<()> {
        let update = query("UPDATE vms SET machine_id = $2 WHERE id = $1").bind(id.as_str());
        update.bind(machine.to_string()).execute(&mut *self.0).await.map(drop)
    }
}
