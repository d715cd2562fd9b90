//! VMs: the state that the master is to be in.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, LoginId, PublicKey, VmId};

use super::{
    Cause, Ownership, Reader, Reason, Result, Row, Sponsor, VmRecord, Writer, query, text,
};

/// How many of a group's VMs are in one state.
pub struct GroupSize {
    pub group: GroupName,
    pub state: VmState,
    pub count: u32,
}

/// The columns of a `Vm`, from `vms` joined with `machines`.
pub(super) const SUMMARY: &str = "vms.id, vms.group_name, state, cause, owner, project, name, machine_id,
    created_at, seen_at, token_digest, (SELECT aws_arn FROM logins WHERE logins.id = login_id) AS aws_arn";
const FROM: &str = "FROM vms LEFT JOIN machines ON machines.id = vms.machine_id";

fn state(row: &Row) -> Result<VmState> {
    Ok(match row.text("state")? {
        "active" => VmState::Active,
        "lapsed" => VmState::Lapsed,
        _ => VmState::Removed,
    })
}

pub(super) fn summary(row: &Row) -> Result<Vm> {
    Ok(Vm {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        state: state(row)?,
        owner: row.parsed("owner")?,
        verified: row.maybe_text("aws_arn")?.is_some(),
        project: row.maybe("project")?,
        name: row.maybe("name")?,
        machine_id: row.maybe("machine_id")?,
        created_at: row.time("created_at")?,
        seen_at: row.time("seen_at")?,
        has_agent: row.maybe_text("token_digest")?.is_some(),
        cause: row.maybe("cause")?,
    })
}

fn record(row: Row) -> Result<VmRecord> {
    let sponsor = match (row.maybe("login_id")?, row.maybe("key_id")?) {
        (Some(login), _) => Sponsor::Login(login),
        (None, Some(key)) => Sponsor::Key(key),
        (None, None) => Sponsor::Nobody,
    };
    Ok(VmRecord {
        vm: summary(&row)?,
        public_key: row.parsed("public_key")?,
        token: row.maybe("token_digest")?,
        sponsor,
        cause: row.maybe_text("cause_code")?.and_then(Cause::from_code),
        former_key: row.maybe("former_key")?,
        owed: row.maybe_number("owed")?.unwrap_or(0),
    })
}

impl Reader {
    pub async fn vm(&mut self, id: &VmId) -> Result<Option<VmRecord>> {
        self.vm_where("vms.id = $1", id.to_string()).await
    }

    pub async fn vm_by_token(&mut self, token: Digest) -> Result<Option<VmRecord>> {
        self.vm_where("token_digest = $1", token.to_string()).await
    }

    /// The machine's one VM that is not removed.
    pub async fn vm_of_machine(&mut self, machine: Digest) -> Result<Option<VmRecord>> {
        self.vm_where(
            "machine_id = $1 AND state <> 'removed'",
            machine.to_string(),
        )
        .await
    }

    /// The last of the machine's VMs that an operator has removed.
    pub async fn vm_taken_from_machine(&mut self, machine: Digest) -> Result<Option<VmRecord>> {
        let condition = "machine_id = $1 AND cause_code = 'removed_by_operator'
            ORDER BY created_at DESC LIMIT 1";
        self.vm_where(condition, machine.to_string()).await
    }

    async fn vm_where(
        &mut self,
        condition: &'static str,
        value: String,
    ) -> Result<Option<VmRecord>> {
        let select = query(format!(
            "SELECT {SUMMARY}, public_key, login_id, key_id, cause_code, former_key, owed
             {FROM} LEFT JOIN placements ON vm_id = vms.id AND master = $2 WHERE {condition}"
        ));
        Ok(select
            .bind(value)
            .bind(self.master())
            .try_map(record)
            .fetch_optional(self.connection())
            .await?)
    }

    pub async fn vms_of_login(&mut self, login_id: &LoginId) -> Result<Vec<Vm>> {
        let condition = "state IN ('active', 'lapsed')";
        self.vms_of_login_where(login_id, condition).await
    }

    /// Those that an operator has removed, if their machines have had no VM since and may exist.
    pub async fn vms_taken_from_login(&mut self, login_id: &LoginId) -> Result<Vec<Vm>> {
        let condition = "state = 'removed' AND cause_code = 'removed_by_operator'
            AND machine_id IS NOT NULL AND destroyed_at IS NULL
            AND NOT EXISTS (SELECT 1 FROM vms AS later
                WHERE later.machine_id = vms.machine_id AND later.created_at > vms.created_at)";
        self.vms_of_login_where(login_id, condition).await
    }

    async fn vms_of_login_where(
        &mut self,
        login_id: &LoginId,
        condition: &'static str,
    ) -> Result<Vec<Vm>> {
        let select = query(format!(
            "SELECT {SUMMARY} {FROM} WHERE login_id = $1 AND {condition} ORDER BY created_at"
        ));
        Ok(select
            .bind(login_id.as_str())
            .try_map(|row| summary(&row))
            .fetch_all(self.connection())
            .await?)
    }

    pub async fn vms(&mut self, group: Option<&GroupName>, removed_too: bool) -> Result<Vec<Vm>> {
        let condition = "($1 IS NULL OR vms.group_name = $1) AND ($2 = 1 OR state <> 'removed')";
        let select = query(format!(
            "SELECT {SUMMARY} {FROM} WHERE {condition} ORDER BY created_at"
        ));
        select
            .bind(text(group))
            .bind(i64::from(removed_too))
            .try_map(|row| summary(&row))
            .fetch_all(self.connection())
            .await
    }

    pub async fn active_in_group(&mut self, group: &GroupName) -> Result<u32> {
        let select =
            query("SELECT vms FROM group_sizes WHERE group_name = $1 AND state = 'active'");
        match select
            .bind(group.as_str())
            .fetch_optional(self.connection())
            .await?
        {
            Some(row) => Ok(row.count("vms")?),
            None => Ok(0),
        }
    }

    pub async fn group_sizes(&mut self) -> Result<Vec<GroupSize>> {
        let size = |row: Row| {
            Ok(GroupSize {
                group: row.parsed("group_name")?,
                state: state(&row)?,
                count: row.count("vms")?,
            })
        };
        query("SELECT * FROM group_sizes ORDER BY group_name, state")
            .try_map(size)
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    /// Adds to the size of the VM's group in its present state.
    async fn count_vm(&mut self, id: &VmId, more: i64) -> Result<()> {
        let upsert = query(
            "INSERT INTO group_sizes SELECT group_name, state, $2 FROM vms WHERE id = $1
             ON CONFLICT (group_name, state) DO UPDATE SET vms = group_sizes.vms + $2",
        );
        upsert
            .bind(id.as_str())
            .bind(more)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn insert_vm(&mut self, new: &VmRecord) -> Result<()> {
        query(
            "INSERT INTO vms (id, group_name, state, public_key, token_digest, machine_id,
                              login_id, key_id, owner, created_at, seen_at)
             VALUES ($1, $2, 'active', $3, $4, $5, $6, $7, $8, $9, $9)",
        )
        .bind(new.vm.id.as_str())
        .bind(new.vm.group.as_str())
        .bind(new.public_key.as_str())
        .bind(text(new.token))
        .bind(text(new.vm.machine_id))
        .bind(text(new.sponsor.login_id()))
        .bind(text(new.sponsor.key_id()))
        .bind(new.vm.owner.as_str())
        .bind(new.vm.created_at.as_millisecond())
        .execute(self.connection())
        .await?;
        self.count_vm(&new.vm.id, 1).await
    }

    pub async fn set_active(&mut self, id: &VmId) -> Result<()> {
        self.set_state(id, VmState::Active, None).await
    }

    /// Makes it lapsed or removed, whichever the cause leads to.
    pub async fn set_inactive(&mut self, id: &VmId, reason: &Reason) -> Result<()> {
        self.set_state(id, reason.cause.state(), Some(reason)).await
    }

    async fn set_state(
        &mut self,
        id: &VmId,
        state: VmState,
        reason: Option<&Reason>,
    ) -> Result<()> {
        self.count_vm(id, -1).await?;
        query("UPDATE vms SET state = $2, cause_code = $3, cause = $4 WHERE id = $1")
            .bind(id.as_str())
            .bind(state.to_string())
            .bind(text(reason.map(|reason| reason.cause.code())))
            .bind(text(reason.map(|reason| &reason.sentence)))
            .execute(self.connection())
            .await?;
        self.count_vm(id, 1).await
    }

    pub async fn set_ownership(&mut self, id: &VmId, ownership: &Ownership) -> Result<()> {
        query("UPDATE vms SET login_id = $2, key_id = $3, owner = $4 WHERE id = $1")
            .bind(id.as_str())
            .bind(text(ownership.sponsor.login_id()))
            .bind(text(ownership.sponsor.key_id()))
            .bind(ownership.owner.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_public_key(&mut self, id: &VmId, key: &PublicKey) -> Result<()> {
        let update = query("UPDATE vms SET public_key = $2 WHERE id = $1");
        update
            .bind(id.as_str())
            .bind(key.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_token(&mut self, id: &VmId, token: Digest) -> Result<()> {
        let update = query("UPDATE vms SET token_digest = $2 WHERE id = $1");
        update
            .bind(id.as_str())
            .bind(token.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn set_machine(&mut self, id: &VmId, machine: Digest) -> Result<()> {
        let update = query("UPDATE vms SET machine_id = $2 WHERE id = $1").bind(id.as_str());
        update
            .bind(machine.to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
