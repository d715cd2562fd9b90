//! The masters that this registry is applied to, each by a server of its own.

use jiff::Timestamp;
use serde::Serialize;

use crate::store::engine::{PAGE, Reader, Result, Row, Writer, query};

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
    /// When the master was first asked for the new AES key that it has yet to make.
    #[serde(skip)]
    pub awaited_since: Option<Timestamp>,
}

/// What a master's server has last said of itself. Both lists are as in an announcement's headers.
#[derive(PartialEq)]
pub struct ServerRecord {
    pub master: String,
    pub urls: String,
    pub pins: String,
}

impl Reader {
    pub async fn servers(&mut self) -> Result<Vec<ServerRecord>> {
        let record = |row: Row| {
            Ok(ServerRecord {
                master: row.parsed("name")?,
                urls: row.maybe("urls")?.unwrap_or_default(),
                pins: row.maybe("pins")?.unwrap_or_default(),
            })
        };
        let select = query("SELECT name, urls, pins FROM masters ORDER BY name");
        select.try_map(record).fetch_all(self.connection()).await
    }

    /// Where the server of our own master was last seen.
    pub async fn server_location(&mut self) -> Result<Option<String>> {
        let select = query("SELECT place FROM masters WHERE name = $1").bind(self.master());
        let row = select.fetch_optional(self.connection()).await?;
        row.map_or(Ok(None), |row| row.maybe("place"))
    }

    pub async fn masters(&mut self) -> Result<Vec<MasterRecord>> {
        let record = |row: Row| {
            Ok(MasterRecord {
                name: row.parsed("name")?,
                location: row.maybe("place")?,
                running: row.count("running")? == 1,
                seen_at: row.time("seen_at")?,
                owed: row.count("owed")?,
                lost: row.count("lost")?,
                unrotated: row.count("removals")? + row.count("awaited")?,
                awaited_since: row.maybe_time("awaited_since")?,
            })
        };
        let select = query(
            "SELECT *, (SELECT COUNT(*) FROM placements WHERE master = name AND owed > 0) AS owed,
                 (SELECT COUNT(*) FROM placements WHERE master = name AND trouble = 'lost') AS lost
             FROM masters ORDER BY name",
        );
        select.try_map(record).fetch_all(self.connection()).await
    }
}

impl Writer {
    /// If this master is new, it is also added. It is then owed every VM: see `owe_next_vms`.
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
        let insert = query(
            "INSERT INTO masters (name, place, seen_at, running, noted_up_to)
             VALUES ($1, $2, $3, $4, '')",
        );
        insert
            .bind(self.master())
            .bind(location)
            .bind(now.as_millisecond())
            .bind(i64::from(running))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn save_server(&mut self, server: &ServerRecord) -> Result<()> {
        query("UPDATE masters SET urls = $2, pins = $3 WHERE name = $1")
            .bind(server.master.as_str())
            .bind(server.urls.as_str())
            .bind(server.pins.as_str())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Notes the next page of VMs as owed to a new master. Returns whether there may be more.
    pub async fn owe_next_vms(&mut self) -> Result<bool> {
        let select = query("SELECT noted_up_to FROM masters WHERE name = $1").bind(self.master());
        let master = select.fetch_one(self.connection()).await?;
        let Some(after) = master.maybe_text("noted_up_to")? else {
            return Ok(false);
        };
        let page =
            format!("(SELECT id, state FROM vms WHERE id > $1 ORDER BY id LIMIT {PAGE}) AS page");
        let owe = query(format!(
            "INSERT INTO placements (vm_id, master, owed)
             SELECT id, $2, 1 FROM {page} WHERE state <> 'removed' ON CONFLICT DO NOTHING"
        ));
        owe.bind(after)
            .bind(self.master())
            .execute(self.connection())
            .await?;
        // After the last page, there is no highest id, and the column becomes null.
        let advance = query(format!(
            "UPDATE masters SET noted_up_to = (SELECT MAX(id) FROM {page}) WHERE name = $2"
        ));
        advance
            .bind(after)
            .bind(self.master())
            .execute(self.connection())
            .await?;
        Ok(true)
    }

    /// Lets each master's server start from any host and folder.
    pub async fn forget_locations(&mut self) -> Result<()> {
        query("UPDATE masters SET place = NULL, running = 0")
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Forgets one page of a master's VMs, and after the last one the master. Returns whether it is
    /// gone. If its server starts before that, it is owed the forgotten VMs like a new one.
    pub async fn forget_some_of_master(&mut self, name: &str) -> Result<bool> {
        let delete = query(format!(
            "DELETE FROM placements WHERE master = $1
             AND vm_id IN (SELECT vm_id FROM placements WHERE master = $1 LIMIT {PAGE})
             RETURNING vm_id, trouble"
        ));
        let deleted = delete.bind(name).fetch_all(self.connection()).await?;
        let mut lost = Vec::new();
        for row in &deleted {
            if row.maybe_text("trouble")? == Some("lost") {
                lost.push(row.parsed("vm_id")?);
            }
        }
        self.recheck(&lost).await?;
        let is_last = deleted.len() < PAGE;
        let change = match is_last {
            true => query("DELETE FROM masters WHERE name = $1"),
            false => query("UPDATE masters SET noted_up_to = '' WHERE name = $1"),
        };
        change.bind(name).execute(self.connection()).await?;
        Ok(is_last)
    }
}
