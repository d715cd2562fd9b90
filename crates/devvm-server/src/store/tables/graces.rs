//! The grace of VMs whose login or service key is suspended.

use devvm_protocol::{GroupName, VmId};
use jiff::SignedDuration;

use super::leases::millis;
use crate::model::Credential;
use crate::store::engine::{Reader, Result, Row, Writer, query};

/// The credential's table, the column of `vms` that refers to it, and its id.
fn place(credential: &Credential) -> (&'static str, &'static str, &str) {
    match credential {
        Credential::Login(id) => ("logins", "login_id", id.as_str()),
        Credential::Key(id) => ("service_keys", "key_id", id.as_str()),
        // No row has this id.
        Credential::None => ("logins", "login_id", ""),
    }
}

impl Reader {
    /// The logins and keys that are suspended and have active VMs.
    pub async fn credentials_in_grace(&mut self) -> Result<Vec<Credential>> {
        query(
            "SELECT id AS login_id, NULL AS key_id FROM logins WHERE suspended_on IS NOT NULL
               AND EXISTS (SELECT 1 FROM vms WHERE vms.login_id = logins.id AND state = 'active')
             UNION ALL SELECT NULL, id FROM service_keys WHERE suspended_on IS NOT NULL
               AND EXISTS (SELECT 1 FROM vms WHERE vms.key_id = service_keys.id AND state = 'active')",
        )
        .try_map(|row: Row| super::vms::credential(&row))
        .fetch_all(self.connection())
        .await
    }

    /// The oldest first, each with its group.
    pub async fn active_vms_on(
        &mut self,
        credential: &Credential,
    ) -> Result<Vec<(VmId, GroupName)>> {
        let (_, column, id) = place(credential);
        query(format!(
            "SELECT id, group_name FROM vms WHERE {column} = $1 AND state = 'active' ORDER BY created_at"
        ))
        .bind(id)
        .try_map(|row: Row| Ok((row.parsed("id")?, row.parsed("group_name")?)))
        .fetch_all(self.connection())
        .await
    }
}

impl Writer {
    /// `reading` is that of the lease clock. `None` ends the grace.
    pub async fn set_suspended_on(
        &mut self,
        credential: &Credential,
        reading: Option<SignedDuration>,
    ) -> Result<()> {
        let (table, column, id) = place(credential);
        let update = query(format!(
            "UPDATE {table} SET suspended_on = $2 WHERE id = $1"
        ));
        let update = update.bind(id).bind(reading.map(millis));
        update.execute(self.connection()).await?;
        let recheck = query(format!(
            "UPDATE vms SET recheck_at = 0 WHERE {column} = $1 AND state <> 'removed'"
        ));
        recheck.bind(id).execute(self.connection()).await.map(drop)
    }
}
