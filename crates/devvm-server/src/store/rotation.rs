//! The rotation of the master's AES key that removals leave owing.

use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, query};

use super::{Columns, Result, Tx};

pub struct RotationDebt {
    pub removals: i64,
    pub first: Timestamp,
    pub latest: Timestamp,
    /// When the master was last asked.
    pub asked_at: Option<Timestamp>,
}

impl Tx {
    pub async fn owe_rotation(&mut self, now: Timestamp) -> Result<()> {
        let update = query(
            "UPDATE rotation SET owed = owed + 1, latest_owed = $1,
                 first_owed = CASE WHEN owed = 0 THEN $1 ELSE first_owed END",
        );
        update.bind(now.as_millisecond()).execute(&mut *self.0).await.map(drop)
    }

    pub async fn rotation_debt(&mut self) -> Result<Option<RotationDebt>> {
        let debt = |row: SqliteRow| {
            Ok(RotationDebt {
                removals: row.try_get("owed")?,
                first: row.time("first_owed")?,
                latest: row.time("latest_owed")?,
                asked_at: row.maybe_time("asked_at")?,
            })
        };
        query("SELECT * FROM rotation WHERE owed > 0")
            .try_map(debt)
            .fetch_optional(&mut *self.0)
            .await
    }

    /// Removals that came after `debt` was read stay owed.
    pub async fn settle_rotation(&mut self, debt: &RotationDebt, now: Timestamp) -> Result<()> {
        let update =
            query("UPDATE rotation SET owed = owed - $1, asked_at = $2").bind(debt.removals);
        update.bind(now.as_millisecond()).execute(&mut *self.0).await.map(drop)
    }
}
