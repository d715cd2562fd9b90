//! Reading VMs: the state that the master is to be in.

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Digest, GroupName, KeyId, VmId};
use jiff::Timestamp;

use super::logins::verified;
use crate::model::{Cause, Credential, OwnerId, Refusal, VmRecord};
use crate::store::engine::{Query, Reader, Result, Row, query};

/// How many of a group's VMs are in one state.
pub struct GroupSize {
    pub group: GroupName,
    pub state: VmState,
    pub count: u32,
}

/// The columns of a `Vm`, from `vms` joined with `machines`.
pub(in crate::store) const SUMMARY: &str =
    "vms.id, vms.group_name, state, cause, owner, project, name, machine_id,
    created_at, seen_at, token_digest, vms.person_id,
    (SELECT kind FROM logins WHERE logins.id = login_id) AS login_kind,
    (SELECT computer FROM logins WHERE logins.id = login_id) AS computer";
pub(in crate::store) const FROM: &str =
    "FROM vms LEFT JOIN machines ON machines.id = vms.machine_id";

/// A condition on `vms`. The ids are hex digits, so they can stand in SQL as they are.
pub(in crate::store) fn depends_on_any(credentials: &[Credential]) -> String {
    let (mut logins, mut keys) = (String::new(), String::new());
    for credential in credentials {
        match credential {
            Credential::Login(id) => logins += &format!(", '{id}'"),
            Credential::Key(id) => keys += &format!(", '{id}'"),
            Credential::None => {}
        }
    }
    format!("(vms.login_id IN (''{logins}) OR vms.key_id IN (''{keys}))")
}

fn state(row: &Row) -> Result<VmState> {
    Ok(match row.text("state")? {
        "active" => VmState::Active,
        "lapsed" => VmState::Lapsed,
        _ => VmState::Removed,
    })
}

pub(in crate::store) fn summary(row: &Row) -> Result<Vm> {
    Ok(Vm {
        id: row.parsed("id")?,
        group: row.parsed("group_name")?,
        state: state(row)?,
        owner: row.parsed("owner")?,
        verified: verified(row)?,
        computer: row.maybe("computer")?,
        project: row.maybe("project")?,
        name: row.maybe("name")?,
        machine_id: row.maybe("machine_id")?,
        created_at: row.time("created_at")?,
        // The column cannot be null.
        seen_at: Some(row.time("seen_at")?).filter(|at| *at != Timestamp::UNIX_EPOCH),
        has_agent: row.maybe_text("token_digest")?.is_some(),
        cause: row.maybe("cause")?,
    })
}

pub(in crate::store) fn credential(row: &Row) -> Result<Credential> {
    Ok(match (row.maybe("login_id")?, row.maybe("key_id")?) {
        (Some(login), _) => Credential::Login(login),
        (None, Some(key)) => Credential::Key(key),
        (None, None) => Credential::None,
    })
}

fn record(row: Row) -> Result<VmRecord> {
    Ok(VmRecord {
        vm: summary(&row)?,
        public_key: row.parsed("public_key")?,
        token: row.maybe("token_digest")?,
        credential: credential(&row)?,
        person_id: row.maybe("person_id")?,
        cause: row.maybe_text("cause_code")?.and_then(Cause::from_code),
        former_key: row.maybe("former_key")?,
        owed: row.maybe_number("owed")?.unwrap_or(0),
        key_is_off: row.maybe_number("key_is_off")? == Some(1),
    })
}

impl Reader {
    pub async fn vm(&mut self, id: &VmId) -> Result<Option<VmRecord>> {
        self.vm_where("vms.id = ?", id.to_string()).await
    }

    /// For an id that a caller has named. An id without a record is refused.
    pub async fn known_vm(&mut self, id: &VmId) -> std::result::Result<VmRecord, Refusal> {
        self.vm(id).await?.ok_or_else(|| Refusal::unknown_vm(id))
    }

    pub async fn vm_by_token(&mut self, token: Digest) -> Result<Option<VmRecord>> {
        self.vm_where("token_digest = ?", token.to_string()).await
    }

    /// The machine's one VM that is not removed.
    pub async fn vm_of_machine(&mut self, machine: Digest) -> Result<Option<VmRecord>> {
        self.vm_where("machine_id = ? AND state <> 'removed'", machine.to_string())
            .await
    }

    /// The last of the machine's VMs that an operator has removed.
    pub async fn vm_taken_from_machine(&mut self, machine: Digest) -> Result<Option<VmRecord>> {
        let condition = "machine_id = ? AND cause_code = 'removed_by_operator'
            ORDER BY created_at DESC LIMIT 1";
        self.vm_where(condition, machine.to_string()).await
    }

    async fn vm_where(
        &mut self,
        condition: &'static str,
        value: String,
    ) -> Result<Option<VmRecord>> {
        self.select_records()
            .then_with(condition, value)
            .try_map(record)
            .fetch_optional(self.connection())
            .await
    }

    /// The owner's VMs that are not removed, in all groups.
    pub async fn records_of(&mut self, owner_id: &OwnerId) -> Result<Vec<VmRecord>> {
        self.select_records()
            .then_with(&format!("{} = ?", owner_id.column()), owner_id.id())
            .then(" AND state IN ('active', 'lapsed') ORDER BY created_at")
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// The VMs among `ids` that have a record. Give at least one id, and at most a page.
    pub async fn vms_by_id(&mut self, ids: &[VmId]) -> Result<Vec<VmRecord>> {
        self.select_records()
            .then("vms.id IN ")
            .then_list(ids.iter().map(VmId::as_str))
            .try_map(record)
            .fetch_all(self.connection())
            .await
    }

    /// The statement ends where its condition is to follow.
    fn select_records(&self) -> Query {
        let select = query(format!(
            "SELECT {SUMMARY}, public_key, login_id, key_id, cause_code, former_key, owed, key_is_off
             {FROM} LEFT JOIN placements ON vm_id = vms.id AND master = $1 WHERE "
        ));
        select.bind(self.master())
    }

    pub async fn active_of(&mut self, owner_id: &OwnerId, group: &GroupName) -> Result<u32> {
        let column = owner_id.column();
        let count = query(format!(
            "SELECT COUNT(*) AS vms FROM vms
             WHERE {column} = $1 AND group_name = $2 AND state = 'active'"
        ));
        let count = count.bind(owner_id.id()).bind(group.as_str());
        count.fetch_one(self.connection()).await?.count("vms")
    }

    /// The owner's VMs that are not removed, in all groups.
    pub async fn vm_ids_of(&mut self, owner_id: &OwnerId) -> Result<Vec<VmId>> {
        query(format!(
            "SELECT id FROM vms WHERE {} = $1 AND state IN ('active', 'lapsed') ORDER BY created_at",
            owner_id.column()
        ))
        .bind(owner_id.id())
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    /// The owner's VMs that are not removed.
    pub async fn vms_of(&mut self, owner_id: &OwnerId, group: &GroupName) -> Result<Vec<Vm>> {
        let condition = "state IN ('active', 'lapsed')";
        self.vms_of_where(owner_id, group, condition).await
    }

    /// The owner's VMs that an operator or a lead has removed, if their machines have had no VM
    /// since and may exist.
    pub async fn vms_taken_from(
        &mut self,
        owner_id: &OwnerId,
        group: &GroupName,
    ) -> Result<Vec<Vm>> {
        let condition = "cause_code = 'removed_by_operator'
            AND machine_id IS NOT NULL AND destroyed_at IS NULL
            AND NOT EXISTS (SELECT 1 FROM vms AS later
                WHERE later.machine_id = vms.machine_id AND later.created_at > vms.created_at)";
        self.vms_of_where(owner_id, group, condition).await
    }

    async fn vms_of_where(
        &mut self,
        owner_id: &OwnerId,
        group: &GroupName,
        condition: &'static str,
    ) -> Result<Vec<Vm>> {
        let column = owner_id.column();
        let select = query(format!(
            "SELECT {SUMMARY} {FROM} WHERE {column} = $1 AND vms.group_name = $2 AND {condition}
             ORDER BY created_at"
        ));
        select
            .bind(owner_id.id())
            .bind(group.as_str())
            .try_map(|row| summary(&row))
            .fetch_all(self.connection())
            .await
    }

    /// The active VMs that joined directly with a shared key, or with this one. The oldest first.
    pub async fn direct_joins(&mut self, key: Option<&KeyId>) -> Result<Vec<Vm>> {
        let mut select = query(format!(
            "SELECT {SUMMARY} {FROM} WHERE key_id IS NOT NULL AND vms.person_id IS NULL AND state = 'active'"
        ));
        if let Some(id) = key {
            select = select.then_with(" AND key_id = ?", id.as_str());
        }
        let select = select.then(" ORDER BY created_at, vms.id");
        select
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
