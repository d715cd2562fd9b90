//! The VMs that an operator's command has ended, and whose state has yet to follow.

use devvm_protocol::VmId;

use super::vms::depends_on_any;
use crate::model::{Actor, Admin, Cause, Credential, Reason, Who};
use crate::store::engine::{Error, PAGE, Query, Reader, Result, Row, Writer, query, text};
use crate::store::search::VmFilter;

/// The key of a VM that is not active may still be on the master of this placement.
const MAY_HOLD_KEY: &str = "placements.owed > 0 AND placements.key_is_off = 0";

pub struct Ending {
    pub id: VmId,
    pub reason: Reason,
    /// Who ran the command, if known.
    pub actor: Option<Actor>,
}

impl Reader {
    pub async fn some_endings(&mut self, most: usize) -> Result<Vec<Ending>> {
        let ending = |row: Row| {
            let cause = Cause::from_code(row.text("cause_code")?).ok_or(Error::Missing("cause"))?;
            let admin_login = row.maybe("admin_login")?;
            let who = row.maybe("operator_name")?.map(|name| match admin_login {
                Some(login) => Who::Admin(login, name),
                None => Who::Operator(Some(name)),
            });
            Ok(Ending {
                id: row.parsed("vm_id")?,
                reason: cause.worded(row.text("cause")?),
                actor: who.map(Actor::without_request),
            })
        };
        let select = query("SELECT * FROM endings ORDER BY vm_id LIMIT $1").bind(most as i64);
        select.try_map(ending).fetch_all(self.connection()).await
    }

    pub async fn is_ending(&mut self, id: &VmId) -> Result<bool> {
        let select = query("SELECT vm_id FROM endings WHERE vm_id = $1").bind(id.as_str());
        Ok(select.fetch_optional(self.connection()).await?.is_some())
    }

    /// Whether more keys are about to be taken off this master by force.
    pub async fn forced_removals_are_under_way(&mut self) -> Result<bool> {
        let by_force = Cause::BY_FORCE.map(Cause::code).join("', '");
        let select = query(format!(
            "SELECT vm_id FROM endings UNION ALL
             SELECT vm_id FROM placements CROSS JOIN vms
             WHERE vm_id = id AND master = $1 AND {MAY_HOLD_KEY}
               AND cause_code IN ('{by_force}')
             LIMIT 1"
        ));
        let found = select.bind(self.master()).fetch_optional(self.connection());
        Ok(found.await?.is_some())
    }

    /// A master's name for each key of these VMs that is yet to be taken off it. Give at least one
    /// id, and at most a page.
    pub async fn masters_yet_to_drop(&mut self, ids: &[VmId]) -> Result<Vec<String>> {
        query(format!(
            "SELECT master FROM vms CROSS JOIN placements
             WHERE vm_id = id AND state <> 'active' AND {MAY_HOLD_KEY} AND id IN "
        ))
        .then_list(ids.iter().map(VmId::as_str))
        .try_map(|row: Row| row.parsed("master"))
        .fetch_all(self.connection())
        .await
    }

    /// The VMs among these under whose id a master accepts another key, each with that master's
    /// name. Give at least one id, and at most a page.
    pub async fn with_other_keys(&mut self, ids: &[VmId]) -> Result<Vec<(VmId, String)>> {
        query("SELECT vm_id, master FROM placements WHERE has_other_key = 1 AND vm_id IN ")
            .then_list(ids.iter().map(VmId::as_str))
            .try_map(|row: Row| Ok((row.parsed("vm_id")?, row.parsed("master")?)))
            .fetch_all(self.connection())
            .await
    }
}

impl Writer {
    /// Returns the ids. Removed VMs are among them only if a master may still accept their ids.
    pub async fn end_chosen(
        &mut self,
        filter: &VmFilter,
        reason: &Reason,
        admin: &Admin,
    ) -> Result<Vec<VmId>> {
        let insert = insert_where(reason, Some(admin)).then(&format!(
            "(state <> 'removed' OR EXISTS (SELECT 1 FROM placements
                 WHERE placements.vm_id = vms.id AND (has_other_key = 1 OR {MAY_HOLD_KEY})))"
        ));
        self.add_endings(filter.narrow_by_origin(insert)).await
    }

    pub async fn end_named(&mut self, ids: &[VmId], reason: &Reason, admin: &Admin) -> Result<()> {
        for page in ids.chunks(PAGE) {
            let insert = insert_where(reason, Some(admin)).then("id IN ");
            self.add_endings(insert.then_list(page.iter().map(VmId::as_str)))
                .await?;
        }
        Ok(())
    }

    /// Leaves out the VMs that have lapsed for a revocation already. Give at most a page.
    pub async fn end_vms_of(&mut self, credentials: &[Credential], reason: &Reason) -> Result<()> {
        let insert = insert_where(reason, None).then(&format!(
            "state <> 'removed' AND COALESCE(vms.cause_code, '') <> 'revoked' AND {}",
            depends_on_any(credentials)
        ));
        self.add_endings(insert).await.map(drop)
    }

    pub async fn end_vms_of_removed_people(&mut self, reason: &Reason) -> Result<()> {
        let insert = insert_where(reason, None).then(
            "state <> 'removed' AND person_id IN (SELECT id FROM persons WHERE removed_at IS NOT NULL)",
        );
        self.add_endings(insert).await.map(drop)
    }

    pub async fn delete_ending(&mut self, id: &VmId, cause: Cause) -> Result<()> {
        let delete = query("DELETE FROM endings WHERE vm_id = $1 AND cause_code = $2");
        let delete = delete.bind(id.as_str()).bind(cause.code());
        delete.execute(self.connection()).await.map(drop)
    }

    async fn add_endings(&mut self, insert: Query) -> Result<Vec<VmId>> {
        // The update changes nothing. Without one, a row that is there already would not be returned.
        insert
            .then(" ON CONFLICT (vm_id, cause_code) DO UPDATE SET cause = endings.cause")
            .then(" RETURNING vm_id")
            .once()
            .try_map(|row: Row| row.parsed("vm_id"))
            .fetch_all(self.connection())
            .await
    }
}

/// The statement ends where its condition on `vms` is to follow.
fn insert_where(reason: &Reason, admin: Option<&Admin>) -> Query {
    query("INSERT INTO endings SELECT id, $1, $2, $3, $4 FROM vms WHERE ")
        .bind(reason.cause.code())
        .bind(reason.sentence.as_str())
        .bind(text(admin.and_then(Admin::name)))
        .bind(text(admin.and_then(Admin::login_id)))
}
