//! Who has learned the next CA's pin. That goes by the pins that a client says it has stored, and
//! not by what it was told, since an answer can be lost.

use devvm_protocol::Digest;

use super::announcement::Succession;
use crate::identity::Operator;
use crate::model::Result;
use crate::store::{KeyRecord, PinHolder, Readiness};

/// What a request says of its client's pins. `None` if it says nothing, as from devvm 0.1.
pub type TrustedPins = Option<Vec<Digest>>;

/// All that still needs the old CA.
#[derive(Default)]
pub struct Stragglers {
    pub logins: Vec<PinHolder>,
    pub vms: Vec<PinHolder>,
    /// Those that carry its pin.
    pub keys: Vec<KeyRecord>,
    /// Those that devvm 0.1 made, and that may.
    pub older_keys: Vec<KeyRecord>,
}

impl Succession {
    /// For each request of a login or a VM, by its `id`. It costs nothing unless a CA is being
    /// replaced. If it fails, that client only seems to be behind.
    pub async fn note_pins(&self, id: &str, trusted: TrustedPins) {
        let Some(next) = *self.next_pin.borrow() else {
            return;
        };
        let readiness = match trusted {
            None => Readiness::OldProgram,
            Some(pins) if pins.contains(&next) => Readiness::Ready,
            Some(pins) if !pins.is_empty() => Readiness::Behind,
            // It goes by no pin, so it is shown the operator's certificate if there is one.
            Some(_) if self.policy.settings().tls.is_some() => Readiness::Ready,
            Some(_) => Readiness::TrustsCaFile,
        };
        if let Err(refusal) = self.save_readiness(id, readiness).await {
            tracing::warn!(cause = refusal.for_the_log(), "cannot note a client's pins");
        }
    }

    async fn save_readiness(&self, id: &str, readiness: Readiness) -> Result<()> {
        if self.store.read().await?.readiness_of(id).await? == Some(readiness) {
            return Ok(());
        }
        let mut writer = self.store.write().await?;
        // The replacement may have just ended, and the next one must start with no marks.
        let next_pin = writer.authority().await?.and_then(|record| record.next_pin);
        if next_pin == *self.next_pin.borrow() {
            writer.save_readiness(id, readiness).await?;
        }
        Ok(writer.commit().await?)
    }

    pub async fn stragglers(&self, _: &Operator) -> Result<Stragglers> {
        let record = self.state().await?;
        if record.next_pin.is_none() {
            return Ok(Stragglers::default());
        }
        let mut reader = self.store.read_for_report().await?;
        Ok(Stragglers {
            logins: reader.logins_without_pin().await?,
            vms: reader.vms_without_pin().await?,
            keys: reader.keys_with_pin(Some(record.pin)).await?,
            older_keys: reader.keys_with_pin(None).await?,
        })
    }
}
