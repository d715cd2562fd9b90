//! The removals since the master was last asked for a new AES key.

use jiff::Timestamp;

use super::{Reader, Result, Row, Writer, query};

pub struct RotationBacklog {
    pub removals: i64,
    pub first: Timestamp,
    pub latest: Timestamp,
    /// When the master was last asked.
    pub asked_at: Option<Timestamp>,
}

impl Reader {
    pub async fn rotation_backlog(&mut self) -> Result<Option<RotationBacklog>> {
        let backlog = |row: Row| {
            Ok(RotationBacklog {
                removals: row.number("removals")?,
                first: row.time("first_removal")?,
                latest: row.time("latest_removal")?,
                asked_at: row.maybe_time("asked_at")?,
            })
        };
        query("SELECT * FROM masters WHERE name = $1 AND removals > 0")
            .bind(self.master())
            .try_map(backlog)
            .fetch_optional(self.connection())
            .await
    }
}

impl Writer {
    pub async fn add_to_rotation_backlog(&mut self, removals: usize, now: Timestamp) -> Result<()> {
        let update = query(
            "UPDATE masters SET removals = removals + $3, latest_removal = $1,
                 first_removal = CASE WHEN removals = 0 THEN $1 ELSE first_removal END
             WHERE name = $2",
        );
        update
            .bind(now.as_millisecond())
            .bind(self.master())
            .bind(removals as i64)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Removals that came after `backlog` was read stay in it.
    pub async fn clear_rotation_backlog(
        &mut self,
        backlog: &RotationBacklog,
        now: Timestamp,
    ) -> Result<()> {
        let update =
            query("UPDATE masters SET removals = removals - $1, asked_at = $2 WHERE name = $3")
                .bind(backlog.removals);
        update
            .bind(now.as_millisecond())
            .bind(self.master())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
