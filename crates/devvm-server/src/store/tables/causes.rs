//! What is wrong with each VM, and how many VMs and owners have each cause.

use std::collections::{BTreeMap, HashMap};

use devvm_protocol::causes::{CauseList, ListedCause};
use devvm_protocol::{GroupName, Label, VmId};
use jiff::Timestamp;

use super::scope::Scope;
use crate::model::FleetCause;
use crate::store::engine::{Reader, Result, Row, Value, Writer, query};

/// Stands for a group's name in the counts of all groups together.
const WHOLE_FLEET: &str = "";

pub struct VmCause {
    pub vm: VmId,
    pub cause: FleetCause,
    pub group: GroupName,
    pub owner: Label,
    pub since: Timestamp,
}

fn vm_cause(row: Row) -> Result<VmCause> {
    Ok(VmCause {
        vm: row.parsed("vm_id")?,
        cause: row.parsed("cause")?,
        group: row.parsed("group_name")?,
        owner: row.parsed("owner")?,
        since: row.time("since")?,
    })
}

fn listed_cause(row: &Row) -> Result<ListedCause> {
    let cause: FleetCause = row.parsed("cause")?;
    let owners = row.count("owners")?;
    let mut owner_names = vec![row.parsed("first_owner")?, row.parsed("last_owner")?];
    owner_names.truncate(if owners <= 2 { owners as usize } else { 0 });
    Ok(ListedCause {
        cause: cause.in_words(),
        kind: cause.kind().to_owned(),
        name: cause.name(),
        vms: row.count("vms")?,
        since: row.time("since")?,
        owners,
        owner_names,
    })
}

impl Reader {
    /// The `most` commonest causes.
    pub async fn causes(&mut self, scope: &Scope, most: usize) -> Result<CauseList> {
        let commonest = format!("ORDER BY vms DESC, cause LIMIT {most}");
        let from_counts = |group: &str, in_group: &str| {
            let owners = "FROM cause_owners WHERE group_name = $1 AND cause = top.cause";
            query(format!(
                "SELECT *, (SELECT MIN(since) FROM vm_causes WHERE cause = top.cause {in_group}) AS since,
                     (SELECT MIN(owner) {owners}) AS first_owner,
                     (SELECT MAX(owner) {owners}) AS last_owner
                 FROM (SELECT cause, vms, owners, COUNT(*) OVER () AS causes
                       FROM cause_counts WHERE group_name = $1 {commonest}) AS top {commonest}"
            ))
            .bind(group)
        };
        let select = match scope {
            Scope::Everyone => from_counts(WHOLE_FLEET, ""),
            Scope::Group(group) => from_counts(group.as_str(), "AND group_name = $1"),
            Scope::Own(..) | Scope::These(_) => scope
                .narrow(query(
                    "SELECT cause, COUNT(*) AS vms, COUNT(DISTINCT owner) AS owners,
                         COUNT(*) OVER () AS causes, MIN(since) AS since,
                         MIN(owner) AS first_owner, MAX(owner) AS last_owner
                     FROM vm_causes WHERE vm_id IN (SELECT id FROM vms WHERE true",
                ))
                .then(&format!(") GROUP BY cause {commonest}")),
        };
        let rows = select.once().fetch_all(self.connection()).await?;
        let all = rows.first().map_or(Ok(0), |row| row.count("causes"))?;
        Ok(CauseList {
            causes: rows.iter().map(listed_cause).collect::<Result<_>>()?,
            more: all - rows.len() as u32,
        })
    }
}

impl Writer {
    /// Makes `new` all the causes of these VMs. A cause that a VM has already keeps its time.
    pub async fn set_causes(&mut self, ids: &[VmId], new: &[VmCause]) -> Result<()> {
        let old = query("DELETE FROM vm_causes WHERE vm_id IN ")
            .then_list(ids.iter().map(VmId::as_str))
            .then(" RETURNING *")
            .try_map(vm_cause)
            .fetch_all(self.connection())
            .await?;
        let key = |it: &VmCause| (it.vm.clone(), it.cause.to_string());
        let times: HashMap<_, _> = old.iter().map(|it| (key(it), it.since)).collect();
        let row = |it: &VmCause| {
            let since = times.get(&key(it)).unwrap_or(&it.since);
            [
                it.vm.as_str().into(),
                it.cause.to_string().into(),
                it.group.as_str().into(),
                it.owner.as_str().into(),
                Value::from(since.as_millisecond()),
            ]
        };
        if !new.is_empty() {
            let insert = query("INSERT INTO vm_causes VALUES ").then_rows(new.iter().map(row));
            insert.execute(self.connection()).await?;
        }
        self.count_causes(&old, new).await
    }

    async fn count_causes(&mut self, gone: &[VmCause], come: &[VmCause]) -> Result<()> {
        let mut changes = BTreeMap::<_, i64>::new();
        for (causes, more) in [(gone, -1), (come, 1)] {
            for it in causes {
                for group in [it.group.as_str(), WHOLE_FLEET] {
                    let key = (group, it.cause.to_string(), it.owner.as_str());
                    *changes.entry(key).or_default() += more;
                }
            }
        }
        changes.retain(|_, more| *more != 0);
        if changes.is_empty() {
            return Ok(());
        }
        let rows = changes.into_iter().map(|((group, cause, owner), more)| {
            [group.into(), cause.into(), owner.into(), Value::from(more)]
        });
        let changes = query("WITH changes (group_name, cause, owner, more) AS (VALUES ");
        let changes = changes.then_rows(rows);
        for statement in [
            // An owner counts from their first VM with the cause until their last.
            changes.clone().then(
                ") INSERT INTO cause_counts
                 SELECT group_name, cause, SUM(more),
                     SUM(CASE WHEN vms IS NULL THEN 1 WHEN vms + more = 0 THEN -1 ELSE 0 END)
                 FROM changes LEFT JOIN cause_owners USING (group_name, cause, owner) GROUP BY 1, 2
                 ON CONFLICT (group_name, cause) DO UPDATE
                 SET vms = cause_counts.vms + excluded.vms, owners = cause_counts.owners + excluded.owners",
            ),
            changes.then(
                ") INSERT INTO cause_owners SELECT * FROM changes WHERE true
                 ON CONFLICT (group_name, cause, owner) DO UPDATE SET vms = cause_owners.vms + excluded.vms",
            ),
            query("DELETE FROM cause_counts WHERE vms = 0"),
            query("DELETE FROM cause_owners WHERE vms = 0"),
        ] {
            statement.execute(self.connection()).await?;
        }
        Ok(())
    }
}
