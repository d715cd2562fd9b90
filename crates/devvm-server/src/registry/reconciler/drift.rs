//! Finding drift: what was done to our keys on the master, by `salt-key` or by a rebuild.

use std::collections::{BTreeSet, HashSet};

use devvm_protocol::VmId;

use super::Reconciler;
use crate::blocking::blocking;
use crate::registry::audit::{Action, Entry};
use crate::registry::{Actor, Refusal, Result};
use crate::salt::Survey;
use crate::store::{KeyProblem, WrittenKey};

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
pub(in crate::registry) struct HandChanges {
    pub taken_off: Vec<VmId>,
    /// Most of these are not ours at all, such as production's minions.
    pub accepted: Vec<VmId>,
}

impl Drift {
    /// The VMs whose keys should be on the master, and are not.
    pub fn absent(&self) -> impl Iterator<Item = &VmId> {
        self.lost.iter().chain(&self.missing)
    }

    fn between(written: Vec<WrittenKey>, banned: Vec<VmId>, survey: Survey) -> Self {
        let Survey {
            mut accepted,
            rejected,
            is_new,
        } = survey;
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

    /// Whether so much is missing that a rebuilt master is more likely than `salt-key -d`.
    fn looks_like_a_rebuild(&self) -> bool {
        let missing = self.missing.len();
        let expected = self.written - self.lost.len();
        let all_of_several = missing >= 2 && missing == expected;
        let most = missing >= 3 && missing > expected / 2;
        let very_many = missing > (expected / 5).max(10);
        missing > 0 && (self.key_store_is_new || all_of_several || most || very_many)
    }
}

impl Reconciler {
    pub(in crate::registry) async fn drift(&self) -> Result<Drift> {
        // The database first. In the other order, a key written in between would seem to be
        // missing.
        let written = self.store.read().await?.written_keys().await?;
        let banned = self.store.read().await?.banned_here().await?;
        let survey = self.survey().await?;
        let compare = blocking(move || Ok(Drift::between(written, banned, survey)));
        compare.await.map_err(Refusal::key_store)
    }

    /// Looks at the master, and marks keys that went all at once as lost.
    ///
    /// Missing keys are judged only when two looks in a row find the same ones. Otherwise the start
    /// of a folder's deletion would be taken for the operator's choice of a few.
    pub(in crate::registry) async fn judge_drift(
        &self,
        actor: &Actor,
        last_look: &mut Drift,
    ) -> Result<HandChanges> {
        let new_look = self.drift().await?;
        let is_steady = new_look.missing == last_look.missing;
        *last_look = new_look;
        let drift = &*last_look;

        self.mark_mended(&drift.mended).await?;
        let mut taken_off: Vec<_> = drift.rejected.iter().cloned().collect();
        if is_steady && drift.looks_like_a_rebuild() {
            self.mark_lost(actor, drift).await?;
        } else if is_steady {
            taken_off.extend(drift.missing.iter().cloned());
        }
        Ok(HandChanges {
            taken_off,
            accepted: drift.unexpected.iter().cloned().collect(),
        })
    }

    async fn mark_mended(&self, ids: &BTreeSet<VmId>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let mut writer = self.store.write().await?;
        for id in ids {
            writer.set_key_problem(id, None).await?;
        }
        Ok(writer.commit().await?)
    }

    async fn mark_lost(&self, actor: &Actor, drift: &Drift) -> Result<()> {
        let mut writer = self.store.write().await?;
        for id in &drift.missing {
            writer.set_key_problem(id, Some(KeyProblem::Lost)).await?;
        }
        let detail = format!(
            "{} of {} keys are missing at once",
            drift.missing.len(),
            drift.written
        );
        let entry = Entry::new(Action::KeysLost).detail(&detail);
        entry.record(&mut writer, actor, self.clock.now()).await?;
        tracing::error!("{detail}; if the master was rebuilt, run `devvm-server vm restore`");
        Ok(writer.commit().await?)
    }
}
