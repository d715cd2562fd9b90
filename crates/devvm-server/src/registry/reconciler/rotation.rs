//! Asking the master for a new AES key after removals.
//!
//! A removed minion can read jobs until that key changes. But a change makes every minion sign in
//! again, production's too, so it is asked for at most once per `rotate_every`.

use jiff::{SignedDuration, Timestamp};

use super::Reconciler;
use crate::blocking::blocking;
use crate::registry::Result;
use crate::salt::Rotation;

/// A rotation waits for this long without a removal, so that VMs destroyed together share one.
const QUIET: SignedDuration = SignedDuration::from_secs(2);
/// If removals keep coming, it waits no longer than this after the first.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(60);

impl Reconciler {
    pub async fn rotate_if_due(&self) -> Result<()> {
        let Some(backlog) = self.store.read().await?.rotation_backlog().await? else {
            return Ok(());
        };
        let salt = &self.policy.settings().salt;
        let now = self.clock.now();
        if salt.rotate_aes_key {
            let has_waited = has_passed(QUIET, backlog.latest, now)
                || has_passed(LONGEST_WAIT, backlog.first, now);
            let is_allowed =
                (backlog.asked_at).is_none_or(|asked| has_passed(salt.rotate_every.0, asked, now));
            // Even when it is too soon to ask, an earlier request may still be unread. The master
            // will act on that after these removals, so it covers them too.
            let ask = has_waited && is_allowed;
            let is_on_its_way = self.on_master(move |master| master.rotate(ask)).await?;
            if !is_on_its_way {
                return Ok(());
            }
            tracing::info!("asked the master for a new AES key");
        }
        let mut writer = self.store.write().await?;
        writer.clear_rotation_backlog(&backlog, now).await?;
        Ok(writer.commit().await?)
    }

    /// Whether the settings allow a rotation at all. Fails if the master ignores a request for one.
    pub async fn check_rotation(&self) -> devvm_local::Result<Rotation> {
        let backend = self.backend();
        blocking(move || backend.check_rotation()).await
    }
}

/// A `since` in the future means that the clock has been set back. That ends the wait, which would
/// otherwise grow by the whole step.
fn has_passed(wait: SignedDuration, since: Timestamp, now: Timestamp) -> bool {
    !(since..since + wait).contains(&now)
}
