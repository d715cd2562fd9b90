//! Which CAs are in force.

use devvm_protocol::Digest;
use jiff::Timestamp;

use super::{Reader, Result, Row, Writer, query, text};

#[derive(Clone)]
pub struct AuthorityRecord {
    /// Of the CA in ca.pem.
    pub pin: Digest,
    /// Of the one that is to replace it.
    pub next_pin: Option<Digest>,
    /// Since when the next one signs.
    pub switched_at: Option<Timestamp>,
    /// The newer CA with its key, sealed under the older, until every master's server has it.
    pub handover: Option<String>,
}

impl AuthorityRecord {
    /// That of the signing CA first.
    pub fn pins(&self) -> Vec<Digest> {
        match (self.next_pin, self.switched_at) {
            (None, _) => vec![self.pin],
            (Some(next), None) => vec![self.pin, next],
            (Some(next), Some(_)) => vec![next, self.pin],
        }
    }

    pub fn newest_pin(&self) -> Digest {
        self.next_pin.unwrap_or(self.pin)
    }
}

impl Reader {
    /// `None` until the first `ca prepare`.
    pub async fn authority(&mut self) -> Result<Option<AuthorityRecord>> {
        let record = |row: Row| {
            Ok(AuthorityRecord {
                pin: row.parsed("pin")?,
                next_pin: row.maybe("next_pin")?,
                switched_at: row.maybe_time("switched_at")?,
                handover: row.maybe("handover")?,
            })
        };
        let select = query("SELECT * FROM authority").try_map(record);
        select.fetch_optional(self.connection()).await
    }
}

impl Writer {
    pub async fn save_authority(&mut self, record: &AuthorityRecord) -> Result<()> {
        query("DELETE FROM authority")
            .execute(self.connection())
            .await?;
        query("INSERT INTO authority VALUES ($1, $2, $3, $4)")
            .bind(record.pin.to_string())
            .bind(text(record.next_pin))
            .bind(record.switched_at.map(Timestamp::as_millisecond))
            .bind(record.handover.clone())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
