//! Who has learned the next CA's pin. That goes by the pins that a client says it has stored, and
//! not by what it was told, since an answer can be lost.

use devvm_protocol::Digest;

use super::announcement::CaRotation;
use crate::model::{KeyRecord, Operator, Result};
use crate::store::{ClientWithoutPin, Readiness};

/// All that still needs the old CA.
#[derive(Default)]
pub struct OldCaUsers {
    pub logins: Vec<ClientWithoutPin>,
    pub vms: Vec<ClientWithoutPin>,
    /// The keys that carry the old CA's pin.
    pub keys: Vec<KeyRecord>,
    /// The keys that were stored without their pin, which may be the old one.
    pub keys_of_unknown_pin: Vec<KeyRecord>,
}

impl CaRotation {
    /// For each request of a login or a VM, by its `id`. It costs nothing unless a CA is being
    /// replaced. If it fails, that client only seems to be behind.
    pub async fn note_pins(&self, id: &str, trusted: &[Digest]) {
        let Some(next) = *self.next_pin.borrow() else {
            return;
        };
        let readiness = match trusted {
            pins if pins.contains(&next) => Readiness::Ready,
            [_, ..] => Readiness::Behind,
            // The client goes by no pin, so it is shown the operator's certificate if there is one.
            [] if self.policy.settings().tls.is_some() => Readiness::Ready,
            [] => Readiness::TrustsCaFile,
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

    pub async fn old_ca_users(&self, _: &Operator) -> Result<OldCaUsers> {
        let record = self.state().await?;
        if record.next_pin.is_none() {
            return Ok(OldCaUsers::default());
        }
        let mut reader = self.store.read_for_report().await?;
        Ok(OldCaUsers {
            logins: reader.logins_without_pin().await?,
            vms: reader.vms_without_pin().await?,
            keys: reader.keys_with_pin(Some(record.pin)).await?,
            keys_of_unknown_pin: reader.keys_with_pin(None).await?,
        })
    }
}
