//! Finding drift: what was done to our keys on the master, by `salt-key` or by a rebuild.

use std::collections::{BTreeSet, HashSet};
use std::sync::{MutexGuard, PoisonError};

use devvm_protocol::VmId;

use super::missing_keys::{Disappearance, MissingKeys, Scan};
use super::reconciler::Reconciler;
use crate::audit::{Action, AuditEntry};
use crate::blocking::blocking;
use crate::model::{Actor, Refusal, Result};
use crate::salt::KeyListing;
use crate::store::{PAGE, WrittenKey};

/// How the master differs from the active VMs whose keys were written to it.
#[derive(Default)]
pub struct Drift {
    /// How many such VMs there are.
    pub written: usize,
    pub rejected: BTreeSet<VmId>,
    /// Gone from the master, and not yet judged to be deleted or lost.
    missing: BTreeSet<VmId>,
    /// Marked as lost earlier, and still gone.
    lost: BTreeSet<VmId>,
    /// Marked as lost or banned, and no longer so.
    mended: BTreeSet<VmId>,
    /// Accepted, and not among the written: never ours, or put back by hand.
    unexpected: HashSet<VmId>,
    key_store_is_new: bool,
}

/// What was done by hand, for the VMs' states to follow.
pub(crate) struct ManualChanges {
    pub taken_off: Vec<VmId>,
    /// Most of these ids are not ours at all, such as production's minions.
    pub accepted: Vec<VmId>,
}

impl Drift {
    /// The VMs whose keys should be on the master, and are not.
    pub fn absent(&self) -> impl Iterator<Item = &VmId> {
        self.lost.iter().chain(&self.missing)
    }

    fn between(written: Vec<WrittenKey>, banned: Vec<VmId>, listing: KeyListing) -> Self {
        let KeyListing {
            mut accepted,
            rejected,
            is_new,
        } = listing;
        let mut drift = Self {
            written: written.len(),
            key_store_is_new: is_new,
            ..Self::default()
        };
        drift
            .mended
            .extend(banned.into_iter().filter(|id| !rejected.contains(id)));
        for WrittenKey { id, is_lost } in written {
            let is_accepted = accepted.remove(&id);
            let set = match (is_accepted, is_lost) {
                _ if rejected.contains(&id) => &mut drift.rejected,
                (true, false) => continue,
                (true, true) => &mut drift.mended,
                (false, true) => &mut drift.lost,
                (false, false) => &mut drift.missing,
            };
            set.insert(id);
        }
        Self {
            unexpected: accepted,
            ..drift
        }
    }
}

impl Reconciler {
    pub(crate) async fn drift(&self) -> Result<Drift> {
        // The database first. In the other order, a key written in between would seem to be
        // missing.
        let written = self.written_keys().await?;
        let banned = self.store.read_for_chore().await?.banned_here().await?;
        let listing = self.list_keys().await?;
        let compare = blocking(move || Ok(Drift::between(written, banned, listing)));
        let mut drift = compare.await.map_err(Refusal::key_store)?;
        if !drift.missing.is_empty() {
            // And again, for the keys that we ourselves took off in between.
            let still_written = self.written_keys().await?.into_iter().map(|key| key.id);
            drift.missing = still_written
                .filter(|id| drift.missing.contains(id))
                .collect();
        }
        Ok(drift)
    }

    /// Looks at the master, and marks keys that went all at once as lost.
    pub(crate) async fn judge_drift(
        &self,
        actor: &Actor,
        earlier: &mut MissingKeys,
    ) -> Result<ManualChanges> {
        let drift = self.drift().await?;
        let disappearance = earlier.judge(Scan {
            missing: &drift.missing,
            missing_in_between: std::mem::take(&mut *self.found_missing()),
            expected: drift.written - drift.lost.len(),
            key_store_is_new: drift.key_store_is_new,
        });

        self.mark_mended(&Vec::from_iter(drift.mended)).await?;
        let mut taken_off = Vec::from_iter(drift.rejected);
        match disappearance {
            Disappearance::NotYet => {}
            Disappearance::Deleted(ids) => taken_off.extend(ids),
            Disappearance::Lost(ids) => self.mark_lost(actor, &ids, drift.written).await?,
        }
        earlier.was_followed();
        Ok(ManualChanges {
            taken_off,
            accepted: Vec::from_iter(drift.unexpected),
        })
    }

    /// For a VM that rejoins, and whose key should have been on the master. No scan may ever miss it.
    pub(crate) fn note_missing(&self, id: &VmId) {
        self.found_missing().insert(id.clone());
    }

    fn found_missing(&self) -> MutexGuard<'_, BTreeSet<VmId>> {
        self.found_missing
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    async fn written_keys(&self) -> Result<Vec<WrittenKey>> {
        let mut keys: Vec<WrittenKey> = Vec::new();
        loop {
            let last = keys.last().map(|key| &key.id);
            let page = self
                .store
                .read_for_chore()
                .await?
                .written_keys(last)
                .await?;
            let is_last = page.len() < PAGE;
            keys.extend(page);
            if is_last {
                return Ok(keys);
            }
        }
    }

    async fn mark_mended(&self, ids: &[VmId]) -> Result<()> {
        for page in ids.chunks(PAGE) {
            let mut writer = self.store.write().await?;
            writer.mark_mended(page).await?;
            writer.commit_batch().await?;
        }
        Ok(())
    }

    async fn mark_lost(&self, actor: &Actor, ids: &[VmId], written: usize) -> Result<()> {
        let detail = format!("{} of {written} keys are missing at once", ids.len());
        tracing::error!("{detail}; if the master was rebuilt, run `devvm-server vm restore`");
        let mut entry = Some(AuditEntry::new(Action::KeysLost).detail(detail));
        for page in ids.chunks(PAGE) {
            let mut writer = self.store.write().await?;
            writer.mark_lost(page).await?;
            if let Some(entry) = entry.take() {
                entry.record(&mut writer, actor, self.clock.now()).await?;
            }
            writer.commit_batch().await?;
        }
        Ok(())
    }
}
