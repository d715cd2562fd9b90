//! The latest report of each VM.

use devvm_protocol::VmId;
use devvm_protocol::health::Health;
use devvm_protocol::report::Report;

use crate::store::engine::{Reader, Result, Row, Writer, query};

/// A report that cannot be read is as good as none, since its guest sends another.
pub(in crate::store) fn report(row: &Row) -> Result<Option<Report>> {
    let body = row.maybe_text("body")?;
    Ok(body.and_then(|json| serde_json::from_str(json).ok()))
}

impl Reader {
    pub async fn report(&mut self, id: &VmId) -> Result<Option<Report>> {
        let select = query("SELECT body FROM reports WHERE vm_id = $1").bind(id.as_str());
        match select.fetch_optional(self.connection()).await? {
            Some(row) => report(&row),
            None => Ok(None),
        }
    }
}

impl Writer {
    pub async fn save_report(&mut self, id: &VmId, report: &Report) -> Result<()> {
        query("INSERT INTO reports VALUES ($1, $2) ON CONFLICT (vm_id) DO UPDATE SET body = $2")
            .bind(id.as_str())
            .bind(serde_json::json!(report).to_string())
            .execute(self.connection())
            .await?;
        query("UPDATE vms SET reported_health = $2, recheck_at = 0 WHERE id = $1")
            .bind(id.as_str())
            .bind(Health::of(report).to_string())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Forgets all that the VM has reported.
    pub async fn delete_report(&mut self, id: &VmId) -> Result<()> {
        for sql in [
            "DELETE FROM reports WHERE vm_id = $1",
            "DELETE FROM health_histories WHERE vm_id = $1",
            "UPDATE vms SET reported_health = NULL, recheck_at = 0 WHERE id = $1",
        ] {
            query(sql)
                .bind(id.as_str())
                .execute(self.connection())
                .await?;
        }
        Ok(())
    }
}
