//! Having the master make a new AES key after removals, and seeing that it does.
//!
//! A removed minion can read jobs until that key changes. But a change makes every minion sign in
//! again, production's too. So removals share one, at most once per `rotate_every`. Only a removal
//! by force does not wait for that.

use devvm_local::file;
use devvm_protocol::Digest;
use jiff::{SignedDuration, Timestamp};

use super::reconciler::Reconciler;
use crate::blocking::blocking;
use crate::model::{Refusal, Result};
use crate::salt::Rotation;
use crate::store::RotationBacklog;

/// A rotation waits for this long without a removal, so that VMs destroyed together share one.
const QUIET: SignedDuration = SignedDuration::from_secs(2);
/// If removals keep coming, a rotation waits no longer than this after the first.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(60);
/// The least time between two requests that do not wait for `rotate_every`.
const FORCE_EVERY: SignedDuration = SignedDuration::from_secs(60);

/// Whether the minions that were removed are being cut off from jobs.
#[derive(Debug, PartialEq)]
pub enum Rotating {
    NotNeeded,
    /// It is too soon to ask the master, and the server will do so later.
    Later,
    Asked,
    /// The settings forbid it, or do not say where the master's cache is.
    Never,
}

impl Reconciler {
    pub async fn rotate_if_due(&self) -> Result<Rotating> {
        // Most of the time there is nothing to do, which takes no lock to see.
        if self.store.read().await?.rotation_backlog().await?.is_none() {
            return Ok(Rotating::NotNeeded);
        }
        // A command does this too, beside the server.
        let path = self.folder.locks().join("rotation");
        let lock = blocking(move || file::lock(&path)).await;
        let _lock = lock.map_err(Refusal::key_store)?;
        let Some(backlog) = self.store.read().await?.rotation_backlog().await? else {
            return Ok(Rotating::NotNeeded);
        };
        if !self.policy.settings().salt.rotate_aes_key {
            return self.give_up_rotation().await;
        }
        let is_due = self.is_due(&backlog).await?;
        if !is_due && backlog.awaited == 0 {
            return Ok(Rotating::Later);
        }
        match self.on_master(|master| master.rotation()).await? {
            Rotation::Impossible => self.give_up_rotation().await,
            // The master will act on it after these removals, so it covers them too.
            Rotation::Requested(_) if backlog.removals == 0 => Ok(Rotating::Asked),
            Rotation::Requested(_) => self.await_rotation(&backlog, self.aes_mark().await).await,
            Rotation::NotRequested if backlog.awaited > 0 && self.has_rotated(&backlog).await => {
                tracing::info!("the master has a new AES key");
                let mut writer = self.store.write().await?;
                writer.stop_awaiting_rotation().await?;
                writer.commit().await?;
                match is_due {
                    true => self.ask_for_rotation(&backlog).await,
                    false if backlog.removals > 0 => Ok(Rotating::Later),
                    false => Ok(Rotating::NotNeeded),
                }
            }
            Rotation::NotRequested | Rotation::Ignored(_) if is_due => {
                self.ask_for_rotation(&backlog).await
            }
            Rotation::NotRequested | Rotation::Ignored(_) => self.ask_again(&backlog).await,
        }
    }

    /// Whether the master can be asked at all. Fails if it ignores a request.
    pub async fn check_rotation(&self) -> devvm_local::Result<bool> {
        let backend = self.backend();
        let rotation = blocking(move || backend.rotation()).await?;
        rotation.check_is_not_stuck()?;
        Ok(self.policy.settings().salt.rotate_aes_key && !matches!(rotation, Rotation::Impossible))
    }

    async fn is_due(&self, backlog: &RotationBacklog) -> Result<bool> {
        let now = self.clock.now();
        let is_over = |wait, since: Option<_>| since.is_none_or(|it| has_passed(wait, it, now));
        if let Some(since) = backlog.urgent_since
            && is_over(FORCE_EVERY, backlog.forced_at)
        {
            // One request serves a whole command.
            let mut reader = self.store.read().await?;
            let is_whole = !reader.forced_removals_are_under_way().await?;
            return Ok(is_whole || has_passed(LONGEST_WAIT, since, now));
        }
        Ok(backlog.removals > 0
            && (is_over(QUIET, backlog.latest) || is_over(LONGEST_WAIT, backlog.first))
            && is_over(self.policy.settings().salt.rotate_every.0, backlog.asked_at))
    }

    /// For a request that has gone. Someone may have deleted it, so the key itself is compared. Where it
    /// cannot be seen, it must do that the request was one that Salt heeds.
    async fn has_rotated(&self, backlog: &RotationBacklog) -> bool {
        let Some(before) = backlog.aes_mark else {
            return true;
        };
        let now = self.on_master(|master| master.aes_mark()).await;
        now.is_ok_and(|now| now != Some(before))
    }

    async fn ask_again(&self, backlog: &RotationBacklog) -> Result<Rotating> {
        let now = self.clock.now();
        if (backlog.asked_at).is_some_and(|asked| !has_passed(FORCE_EVERY, asked, now)) {
            return Ok(Rotating::Later);
        }
        tracing::error!("the master has not acted on the request for a new AES key; asking again");
        self.ask_for_rotation(backlog).await
    }

    async fn ask_for_rotation(&self, backlog: &RotationBacklog) -> Result<Rotating> {
        let mark = self.aes_mark().await;
        self.on_master(|master| master.ask_for_rotation()).await?;
        tracing::info!("asked the master for a new AES key");
        self.await_rotation(backlog, mark).await
    }

    async fn await_rotation(
        &self,
        backlog: &RotationBacklog,
        mark: Option<Digest>,
    ) -> Result<Rotating> {
        let mut writer = self.store.write().await?;
        writer
            .await_rotation(backlog, mark, self.clock.now())
            .await?;
        writer.commit().await?;
        Ok(Rotating::Asked)
    }

    /// `None` also if the master is down. It makes a new key when it starts.
    async fn aes_mark(&self) -> Option<Digest> {
        self.on_master(|master| master.aes_mark()).await.ok()?
    }

    async fn give_up_rotation(&self) -> Result<Rotating> {
        let mut writer = self.store.write().await?;
        writer.clear_rotation_backlog().await?;
        writer.commit().await?;
        Ok(Rotating::Never)
    }
}

/// A `since` in the future means that the clock has been set back. That ends the wait, which would
/// otherwise grow by the whole step.
fn has_passed(wait: SignedDuration, since: Timestamp, now: Timestamp) -> bool {
    !(since..since + wait).contains(&now)
}
