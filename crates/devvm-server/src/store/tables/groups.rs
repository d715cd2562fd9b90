//! All that belongs to one group.

use devvm_protocol::message::Vm;
use devvm_protocol::{GroupName, Prefix, VmId};
use jiff::Timestamp;

use super::service_keys::SERVES_GROUP;
use crate::store::engine::{PAGE, Reader, Result, Row, Writer, query};

/// A group's keys, logins and VMs that have not ended.
pub struct GroupMembers {
    pub keys: u32,
    pub logins: u32,
    pub vms: Vec<VmId>,
}

impl GroupMembers {
    pub fn is_empty(&self) -> bool {
        self.keys == 0 && self.logins == 0 && self.vms.is_empty()
    }
}

impl Reader {
    pub async fn members_of(&mut self, group: &GroupName) -> Result<GroupMembers> {
        let counts = query(format!(
            "SELECT (SELECT COUNT(*) FROM service_keys WHERE {SERVES_GROUP} AND revoked_at IS NULL) AS keys,
                 (SELECT COUNT(*) FROM logins LEFT JOIN service_keys ON service_keys.id = key_id
                  WHERE logins.group_name = $1 AND logged_out_at IS NULL
                    AND logins.revoked_at IS NULL AND service_keys.revoked_at IS NULL) AS logins"
        ));
        let counts = counts
            .bind(group.as_str())
            .fetch_one(self.connection())
            .await?;
        let vms =
            query("SELECT id FROM vms WHERE group_name = $1 AND state <> 'removed' ORDER BY id")
                .bind(group.as_str())
                .try_map(|row: Row| row.parsed("id"))
                .fetch_all(self.connection())
                .await?;
        Ok(GroupMembers {
            keys: counts.count("keys")?,
            logins: counts.count("logins")?,
            vms,
        })
    }

    /// One page of the group's VMs that are not removed, the oldest first.
    pub async fn ids_in_group(
        &mut self,
        group: &GroupName,
        after: Option<&Vm>,
    ) -> Result<Vec<VmId>> {
        query(format!(
            "SELECT id FROM vms WHERE (created_at, id) > ($1, $2) AND group_name = $3
               AND state IN ('active', 'lapsed') ORDER BY created_at, id LIMIT {PAGE}"
        ))
        .bind(after.map_or(i64::MIN, |vm| vm.created_at.as_millisecond()))
        .bind(after.map_or("", |vm| vm.id.as_str()))
        .bind(group.as_str())
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    /// Each group and prefix that active VMs have, with their number.
    pub async fn active_prefixes(&mut self) -> Result<Vec<(GroupName, Prefix, u32)>> {
        let counted = |row: Row| {
            let (group, prefix) = (row.parsed("group_name")?, row.parsed("prefix")?);
            Ok((group, prefix, row.count("vms")?))
        };
        let select = query(
            "SELECT group_name, SUBSTR(id, 1, LENGTH(id) - 16) AS prefix, COUNT(*) AS vms
             FROM vms WHERE state = 'active' GROUP BY 1, 2 ORDER BY 1, 2",
        );
        select.try_map(counted).fetch_all(self.connection()).await
    }
}

impl Writer {
    /// Revokes the group's keys and logins, though a key for several groups loses only this one.
    /// Returns whether there were any.
    pub async fn revoke_all_of(&mut self, group: &GroupName, now: Timestamp) -> Result<bool> {
        let mut changed = u64::from(self.take_group_from_keys(group).await?);
        for table in ["service_keys", "logins"] {
            let update = query(format!(
                "UPDATE {table} SET revoked_at = $2 WHERE group_name = $1 AND revoked_at IS NULL"
            ));
            let update = update.bind(group.as_str()).bind(now.as_millisecond());
            changed += update.execute(self.connection()).await?;
        }
        Ok(changed > 0)
    }
}
