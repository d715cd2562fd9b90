//! Who has learned the next CA's pin. That goes by the pins that a client says it has stored, and
//! not by what it was told, since an answer can be lost.

use devvm_protocol::{Digest, GroupName, KeyId};

use super::announcement::CaRotation;
use crate::model::{Operator, Result};
use crate::store::{ClientWithoutPin, Readiness};

#[derive(Clone, Copy)]
pub enum ClientKind {
    Login,
    Vm,
}

/// The service keys that `ca finish` bears on.
#[derive(Default)]
pub struct OldKeys {
    pub with_old_pin: Vec<(KeyId, GroupName)>,
    /// Stored without their pin, which may be the old one.
    pub with_unknown_pin: Vec<(KeyId, GroupName)>,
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

    /// Gives `take` the clients that still need the old CA, a page at a time.
    pub async fn clients_of_old_ca(
        &self,
        _: &Operator,
        kind: ClientKind,
        mut take: impl FnMut(&[ClientWithoutPin]) -> devvm_local::Result<()>,
    ) -> devvm_local::Result<()> {
        let mut last = None;
        while let page @ [_, ..] = &*self.clients_after(kind, last.as_ref()).await? {
            take(page)?;
            last = page.last().cloned();
        }
        Ok(())
    }

    async fn clients_after(
        &self,
        kind: ClientKind,
        last: Option<&ClientWithoutPin>,
    ) -> Result<Vec<ClientWithoutPin>> {
        if self.state().await?.next_pin.is_none() {
            return Ok(Vec::new());
        }
        let mut reader = self.store.read_for_report().await?;
        Ok(match kind {
            ClientKind::Login => reader.logins_without_pin(last).await?,
            ClientKind::Vm => reader.vms_without_pin(last).await?,
        })
    }

    pub async fn keys_of_old_ca(&self, _: &Operator) -> Result<OldKeys> {
        let record = self.state().await?;
        if record.next_pin.is_none() {
            return Ok(OldKeys::default());
        }
        let mut reader = self.store.read_for_report().await?;
        Ok(OldKeys {
            with_old_pin: reader.keys_with_pin(Some(record.pin)).await?,
            with_unknown_pin: reader.keys_with_pin(None).await?,
        })
    }
}
