//! Which CAs are in force.

use devvm_protocol::Digest;

use crate::store::engine::{Reader, Result, Row, Writer, query, text};

#[derive(Clone)]
pub struct AuthorityRecord {
    /// Of the CA in ca.pem.
    pub pin: Digest,
    /// The pin of the next CA.
    pub next_pin: Option<Digest>,
    /// Whether the next one signs, and whether it ever has.
    pub is_switched: bool,
    pub was_switched: bool,
    /// The newer CA with its key, sealed under the older, until every master's server has it.
    pub handover: Option<String>,
}

impl AuthorityRecord {
    pub fn settled(pin: Digest) -> Self {
        Self {
            pin,
            next_pin: None,
            is_switched: false,
            was_switched: false,
            handover: None,
        }
    }

    /// The pin of the signing CA first.
    pub fn pins(&self) -> Vec<Digest> {
        match (self.next_pin, self.is_switched) {
            (None, _) => vec![self.pin],
            (Some(next), false) => vec![self.pin, next],
            (Some(next), true) => vec![next, self.pin],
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
                is_switched: row.count("is_switched")? == 1,
                was_switched: row.count("was_switched")? == 1,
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
        query("INSERT INTO authority VALUES ($1, $2, $3, $4, $5)")
            .bind(record.pin.to_string())
            .bind(text(record.next_pin))
            .bind(i64::from(record.is_switched))
            .bind(i64::from(record.was_switched))
            .bind(record.handover.clone())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
