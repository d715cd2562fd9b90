//! The work that nobody asks for: finishing what was interrupted, sweeping, and rotating.

use devvm_protocol::message::VmState;
use jiff::SignedDuration;

use super::{Registry, Result};
use crate::salt::KeyStatus;
use crate::store::VmRecord;

/// A rotation waits for removals to stop, so that VMs destroyed together share one...
const QUIET: SignedDuration = SignedDuration::from_secs(2);
/// ...but no longer than this.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(60);

impl Registry {
    /// Applies every record that a crash or a broken key store left unapplied.
    pub async fn recover(&self) -> Result<()> {
        let owed = self.store.read().await?.owed_vms().await?;
        let mut outcome = Ok(());
        for id in &owed {
            // A connection whose peer has lost power never answers, and must not hold up the rest.
            let applied = tokio::time::timeout(LONGEST_WAIT.unsigned_abs(), self.apply(id)).await;
            outcome = outcome.and(applied.unwrap_or(Err(crate::store::Error::TimedOut.into())));
        }
        outcome
    }

    /// A VM whose key is off the master keeps knocking, and the master files it as pending each time.
    /// If its key has come back meanwhile, that file still shuts it out on Salt 3008.
    pub async fn sweep_pending(&self) -> Result<()> {
        for id in self.on_master(|master| master.pending()).await? {
            let lock = self.lock(&id).await?;
            let Some(record) = self.store.read().await?.vm(&id).await? else {
                continue;
            };
            let for_good = record.is_removed_for_good();
            let VmRecord { vm, public_key, .. } = record;
            match (vm.state, self.standing(&id, &public_key).await?) {
                (VmState::Active, KeyStatus::Shadowed) => {
                    self.on_master(move |master| master.accept(&id, &public_key)).await?;
                }
                // The check for drift decides on a key that was accepted by hand.
                (VmState::Active, _) | (_, KeyStatus::Shadowed) => {}
                _ => self.withdraw(&lock, for_good, public_key).await?,
            }
        }
        Ok(())
    }

    /// A removed minion can read jobs until the master's AES key changes. That makes every minion
    /// sign in again, production's too, so it is asked for at most once per `rotate_every`.
    pub async fn rotate_if_due(&self) -> Result<()> {
        let Some(backlog) = self.store.read().await?.rotation_backlog().await? else {
            return Ok(());
        };
        let (salt, now) = (&self.settings().salt, self.clock.now());
        let settled = now >= (backlog.latest + QUIET).min(backlog.first + LONGEST_WAIT);
        let allowed = backlog.asked_at.is_none_or(|asked| now >= asked + salt.rotate_every.0);
        // A request that the master has yet to read comes after these removals too, and so pays.
        let ask = settled && allowed;
        if !salt.rotate_aes_key || self.on_master(move |master| master.rotate(ask)).await? {
            if salt.rotate_aes_key {
                tracing::info!("asked the master for a new AES key");
            }
            let mut tx = self.store.write().await?;
            tx.clear_rotation_backlog(&backlog, now).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
