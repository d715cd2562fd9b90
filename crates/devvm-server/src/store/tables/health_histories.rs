//! Each VM's latest changes of health.

use std::collections::HashMap;

use devvm_protocol::VmId;
use devvm_protocol::health::Health;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::engine::{Error, Reader, Result, Row, Value, Writer, query};

#[derive(Serialize, Deserialize)]
pub struct HealthChange {
    pub at: Timestamp,
    pub health: Health,
    pub reason: Option<String>,
}

/// For each VM that has any, its changes, the latest first.
pub type HealthHistories = HashMap<VmId, Vec<HealthChange>>;

impl Reader {
    /// Give at least one id, and at most a page.
    pub async fn health_histories(&mut self, ids: &[VmId]) -> Result<HealthHistories> {
        let history = |row: Row| {
            let changes = serde_json::from_str(row.text("changes")?);
            let changes =
                changes.map_err(|why| Error::Other(format!("cannot read a history: {why}")));
            Ok((row.parsed("vm_id")?, changes?))
        };
        let select = query("SELECT * FROM health_histories WHERE vm_id IN ");
        let select = select.then_list(ids.iter().map(VmId::as_str));
        let found = select.try_map(history).fetch_all(self.connection()).await?;
        Ok(found.into_iter().collect())
    }
}

impl Writer {
    pub async fn save_health_histories(&mut self, histories: &HealthHistories) -> Result<()> {
        if histories.is_empty() {
            return Ok(());
        }
        let rows = histories.iter().map(|(id, changes)| {
            let json = serde_json::json!(changes).to_string();
            [Value::from(id.as_str()), json.into()]
        });
        query("INSERT INTO health_histories VALUES ")
            .then_rows(rows)
            .then(" ON CONFLICT (vm_id) DO UPDATE SET changes = excluded.changes")
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
