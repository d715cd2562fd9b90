//! The masters that this registry is applied to, each by a server of its own.

use jiff::Timestamp;
use serde::Serialize;

use super::{Reader, Result, Row, Writer, query};

#[derive(Debug, Clone, Serialize)]
pub struct MasterRecord {
    pub name: String,
    /// The host and folder of its server.
    #[serde(rename = "place")]
    pub location: Option<String>,
    /// False after a clean stop.
    #[serde(skip)]
    pub running: bool,
    pub seen_at: Timestamp,
    /// The VMs that it has yet to be made to match.
    pub owed: u32,
    pub lost: u32,
    /// The removals that wait for a new AES key.
    pub unrotated: u32,
}

impl Reader {
    pub async fn masters(&mut self) -> Result<Vec<MasterRecord>> {
        let record = |row: Row| {
            Ok(MasterRecord {
                name: row.parsed("name")?,
                location: row.maybe("place")?,
                running: row.count("running")? == 1,
                seen_at: row.time("seen_at")?,
                owed: row.count("owed")?,
                lost: row.count("lost")?,
                unrotated: row.count("removals")?,
            })
        };
        let select = query(
            "SELECT *, (SELECT COUNT(*) FROM placements WHERE master = name AND owed > 0) AS owed,
                 (SELECT COUNT(*) FROM placements WHERE master = name AND trouble = 'lost') AS lost
             FROM masters ORDER BY name",
        );
        Ok(select.try_map(record).fetch_all(self.connection()).await?)
    }
}

impl Writer {
    /// If this master is new, it is also added, and owed every VM.
    pub async fn save_heartbeat(
        &mut self,
        location: &str,
        running: bool,
        now: Timestamp,
    ) -> Result<()> {
        let update =
            query("UPDATE masters SET place = $2, seen_at = $3, running = $4 WHERE name = $1");
        let update = update
            .bind(self.master())
            .bind(location)
            .bind(now.as_millisecond())
            .bind(i64::from(running));
        if update.execute(self.connection()).await? > 0 {
            return Ok(());
        }
        let insert =
            query("INSERT INTO masters (name, place, seen_at, running) VALUES ($1, $2, $3, $4)");
        insert
            .bind(self.master())
            .bind(location)
            .bind(now.as_millisecond())
            .bind(i64::from(running))
            .execute(self.connection())
            .await?;
        let owe = query(
            "INSERT INTO placements (vm_id, master, owed) SELECT id, $1, 1 FROM vms WHERE state <> 'removed'",
        );
        owe.bind(self.master()).execute(self.connection()).await?;
        Ok(())
    }

    /// Lets each master's server start from any host and folder.
    pub async fn forget_locations(&mut self) -> Result<()> {
        query("UPDATE masters SET place = NULL, running = 0")
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn forget_master(&mut self, name: &str) -> Result<()> {
        for sql in [
            "DELETE FROM placements WHERE master = $1",
            "DELETE FROM masters WHERE name = $1",
        ] {
            query(sql).bind(name).execute(self.connection()).await?;
        }
        Ok(())
    }
}
