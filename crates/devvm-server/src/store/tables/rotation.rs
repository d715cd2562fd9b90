//! The removals that the master has yet to follow with a new AES key.

use devvm_protocol::Digest;
use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Row, Writer, query, text};

pub struct RotationBacklog {
    /// The removals for which the master has yet to be asked, with the times of the first and the
    /// latest.
    pub removals: i64,
    pub first: Option<Timestamp>,
    pub latest: Option<Timestamp>,
    /// When the first of those removals that was by force came.
    pub urgent_since: Option<Timestamp>,
    /// When the master was last asked, and when that last was for a removal by force.
    pub asked_at: Option<Timestamp>,
    pub forced_at: Option<Timestamp>,
    /// The removals for which the master has been asked.
    pub awaited: i64,
    /// Of the AES key that their minions may know, if that could be seen.
    pub aes_mark: Option<Digest>,
}

impl Reader {
    pub async fn rotation_backlog(&mut self) -> Result<Option<RotationBacklog>> {
        let backlog = |row: Row| {
            Ok(RotationBacklog {
                removals: row.number("removals")?,
                first: row.maybe_time("first_removal")?,
                latest: row.maybe_time("latest_removal")?,
                urgent_since: row.maybe_time("urgent_since")?,
                asked_at: row.maybe_time("asked_at")?,
                forced_at: row.maybe_time("forced_at")?,
                awaited: row.number("awaited")?,
                aes_mark: row.maybe("aes_mark")?,
            })
        };
        query("SELECT * FROM masters WHERE name = $1 AND removals + awaited > 0")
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

    /// Lets the removals so far skip `rotate_every`.
    pub async fn hasten_rotation(&mut self, now: Timestamp) -> Result<()> {
        let update = query(
            "UPDATE masters SET urgent_since = $2
             WHERE name = $1 AND removals > 0 AND urgent_since IS NULL",
        );
        let update = update.bind(self.master()).bind(now.as_millisecond());
        update.execute(self.connection()).await.map(drop)
    }

    /// Notes that the master has a request that covers `backlog`. Removals that came after `backlog`
    /// was read have yet to be asked for.
    pub async fn await_rotation(
        &mut self,
        backlog: &RotationBacklog,
        aes_mark: Option<Digest>,
        now: Timestamp,
    ) -> Result<()> {
        let forced_at = backlog.urgent_since.and(Some(now)).or(backlog.forced_at);
        query(
            "UPDATE masters SET removals = removals - $2, awaited = awaited + $2,
                 urgent_since = CASE WHEN removals > $2 THEN urgent_since END,
                 asked_at = $3, awaited_since = COALESCE(awaited_since, $3),
                 forced_at = $4, aes_mark = $5
             WHERE name = $1",
        )
        .bind(self.master())
        .bind(backlog.removals)
        .bind(now.as_millisecond())
        .bind(forced_at.map(Timestamp::as_millisecond))
        .bind(text(aes_mark))
        .execute(self.connection())
        .await
        .map(drop)
    }

    pub async fn stop_awaiting_rotation(&mut self) -> Result<()> {
        let update = query("UPDATE masters SET awaited = 0, awaited_since = NULL WHERE name = $1");
        let update = update.bind(self.master());
        update.execute(self.connection()).await.map(drop)
    }

    pub async fn clear_rotation_backlog(&mut self) -> Result<()> {
        self.stop_awaiting_rotation().await?;
        let update = query("UPDATE masters SET removals = 0, urgent_since = NULL WHERE name = $1");
        let update = update.bind(self.master());
        update.execute(self.connection()).await.map(drop)
    }
}
