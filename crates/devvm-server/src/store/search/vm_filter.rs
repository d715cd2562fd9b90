//! Choosing among all VMs, a page at a time.

use devvm_protocol::health::Health;
use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{GroupName, KeyId, Label, LoginId};
use jiff::Timestamp;

use super::health::{HealthRule, VmHealth, rank};
use crate::model::{FleetCause, OwnerId};
use crate::store::engine::{PAGE, Query, Reader, Result, query};
use crate::store::tables::FROM;

/// A VM must pass each part that is set.
#[derive(Default)]
pub struct VmFilter {
    pub group: Option<GroupName>,
    pub owner: Option<OwnerFilter>,
    /// The VM joined with this key directly, or belongs to a login that was made with it.
    pub key: Option<KeyId>,
    pub login: Option<LoginId>,
    pub states: States,
    /// An imported VM has never been seen, and passes. One from the hook cannot call, and does not.
    pub unseen_since: Option<Timestamp>,
    pub only_unwell: bool,
    pub health: Option<Health>,
    /// This and `saltenv` go by what has been noted.
    pub cause: Option<FleetCause>,
    /// One of the environments that the last highstate's states came from.
    pub saltenv: Option<Label>,
}

#[derive(Default, Clone, Copy)]
pub enum States {
    #[default]
    NotRemoved,
    Only(VmState),
    All,
}

pub enum OwnerFilter {
    Id(OwnerId),
    /// Shown under this name, and no person's.
    Name(Label),
    /// Joined directly with this key.
    Key(KeyId),
    /// Joined directly with a shared key, under this name.
    DirectJoins(Label),
}

impl VmFilter {
    /// Adds the filter to a query that ends in a condition.
    fn narrow(&self, mut select: Query, rule: &HealthRule) -> Query {
        if self.only_unwell {
            select = select.then(&format!(" AND {} < {}", rule.sql(), rank(Health::Ok)));
        }
        if let Some(health) = self.health {
            select = select.then(&format!(" AND {} = {}", rule.sql(), rank(health)));
        }
        if let Some(cause) = &self.cause {
            // With `IN`, each page would sort all the VMs that have the cause.
            let condition = " AND EXISTS (SELECT 1 FROM vm_causes WHERE vm_id = vms.id AND vm_causes.cause = ?)";
            select = select.then_with(condition, cause.to_string());
        }
        if let Some(name) = &self.saltenv {
            // Unlike LIKE, this takes no pattern, and minds the letters' case in both databases.
            let condition = " AND REPLACE(saltenvs, ?, '') <> saltenvs";
            select = select.then_with(condition, format!(",{name},"));
        }
        if let Some(since) = self.unseen_since {
            let condition = " AND (seen_at = 0 OR (token_digest IS NOT NULL AND seen_at <= ?))";
            select = select.then_with(condition, since.as_millisecond());
        }
        select = match self.states {
            States::NotRemoved => select.then(" AND state IN ('active', 'lapsed')"),
            States::Only(state) => select.then_with(" AND state = ?", state.to_string()),
            States::All => select,
        };
        self.narrow_by_origin(select)
    }

    /// The same for only the group, the owner, the key and the login.
    pub(in crate::store) fn narrow_by_origin(&self, mut select: Query) -> Query {
        if let Some(group) = &self.group {
            select = select.then_with(" AND vms.group_name = ?", group.as_str());
        }
        if let Some(id) = &self.key {
            let condition = " AND (vms.key_id = ?
                OR login_id IN (SELECT id FROM logins WHERE logins.key_id = ?))";
            select = select.then_with(condition, id.as_str());
        }
        if let Some(id) = &self.login {
            select = select.then_with(" AND login_id = ?", id.as_str());
        }
        match &self.owner {
            None => select,
            Some(OwnerFilter::Id(owner_id)) => {
                select.then_with(&format!(" AND {} = ?", owner_id.column()), owner_id.id())
            }
            Some(OwnerFilter::Name(name)) => {
                let condition = " AND person_id IS NULL AND LOWER(owner) = LOWER(?)";
                select.then_with(condition, name.as_str())
            }
            Some(OwnerFilter::Key(id)) => select.then_with(" AND key_id = ?", id.as_str()),
            Some(OwnerFilter::DirectJoins(name)) => {
                let condition =
                    " AND key_id IS NOT NULL AND person_id IS NULL AND LOWER(owner) = LOWER(?)";
                select.then_with(condition, name.as_str())
            }
        }
    }
}

impl Reader {
    /// One page of the VMs that pass, the oldest first.
    pub async fn vms(
        &mut self,
        filter: &VmFilter,
        rule: &HealthRule,
        after: Option<&Vm>,
    ) -> Result<Vec<VmHealth>> {
        let select = query(format!(
            "SELECT {} {FROM} WHERE (created_at, vms.id) > ($1, $2)",
            rule.columns()
        ))
        .bind(after.map_or(i64::MIN, |vm| vm.created_at.as_millisecond()))
        .bind(after.map_or("", |vm| vm.id.as_str()));
        filter
            .narrow(select, rule)
            .then(&format!(" ORDER BY created_at, vms.id LIMIT {PAGE}"))
            .once()
            .try_map(|row| rule.vm_health(&row))
            .fetch_all(self.connection())
            .await
    }
}
