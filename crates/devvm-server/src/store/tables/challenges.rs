//! The challenges that have been used, until they would have expired anyway.

use jiff::Timestamp;

use crate::store::engine::{Reader, Result, Writer, query};

impl Reader {
    pub async fn is_spent(&mut self, challenge: &str) -> Result<bool> {
        let select = query("SELECT challenge FROM spent_challenges WHERE challenge = $1");
        Ok(select
            .bind(challenge)
            .fetch_optional(self.connection())
            .await?
            .is_some())
    }
}

impl Writer {
    pub async fn spend_challenge(&mut self, challenge: &str, expiry: Timestamp) -> Result<()> {
        let insert = query("INSERT INTO spent_challenges VALUES ($1, $2)").bind(challenge);
        insert
            .bind(expiry.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
