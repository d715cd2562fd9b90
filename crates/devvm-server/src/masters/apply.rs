//! Writing and removing VMs' keys and pillar. Enrolment, removal and recovery all come through here.

use devvm_protocol::message::Vm;
use devvm_protocol::{PublicKey, VmId};

use super::locks::IdLock;
use super::reconciler::Reconciler;
use crate::model::{Cause, Result, VmRecord};
use crate::salt::{Backend, Facts, KeyStatus};

pub(crate) enum Applied {
    /// The master now matches the VM in this state.
    Matches(Box<Vm>),
    /// The VM is active, and the master will not accept its key.
    KeyRefused(VmId, KeyStatus),
    /// The VM changed meanwhile, and that change is still owed.
    Outdated,
}

/// What has been done on the master for one VM.
enum KeyChange {
    Accepted,
    Refused(KeyStatus),
    Withdrawn {
        /// The VM's key had been taken off earlier, so its minion has no AES key that is newer than
        /// that.
        was_off: bool,
        /// Someone has had the master accept another key under its id, which is not ours to remove.
        has_other_key: bool,
    },
}

impl Reconciler {
    /// Returns one outcome for each of the lock's ids that has a record.
    pub(crate) async fn apply(&self, lock: &IdLock<'_>) -> Result<Vec<Applied>> {
        let records = self.store.read().await?.vms_by_id(lock.ids()).await?;
        let (owed, settled): (Vec<_>, Vec<_>) = records.into_iter().partition(VmRecord::is_owed);
        let settled = settled
            .into_iter()
            .map(|record| Applied::Matches(record.vm.into()));
        let mut outcomes: Vec<_> = settled.collect();
        if !owed.is_empty() {
            let gives_pillar = self.policy.settings().salt.gives_pillar();
            let work = move |master: &dyn Backend| carry_out(master, owed, gives_pillar);
            let done = self.on_master(work).await?;
            outcomes.extend(self.record(done).await?);
        }
        Ok(outcomes)
    }

    /// Does nothing for a VM that is not active.
    pub(crate) async fn write_pillar(&self, _: &IdLock<'_>, id: &VmId) -> Result<()> {
        if !self.policy.settings().salt.gives_pillar() {
            return Ok(());
        }
        let record = self.store.read().await?.vm(id).await?;
        let Some(record) = record.filter(VmRecord::is_active) else {
            return Ok(());
        };
        let facts = Facts::of(&record);
        let id = record.vm.id;
        self.on_master(move |master| master.write_pillar(&id, &facts))
            .await
    }

    async fn record(&self, done: Vec<(VmRecord, KeyChange)>) -> Result<Vec<Applied>> {
        let mut writer = self.store.write().await?;
        let mut outcomes = Vec::new();
        let mut removals = 0;
        let mut is_urgent = false;
        for (record, done) in done {
            let id = &record.vm.id;
            // Also if the key was off already, since its rotation may still be waiting.
            is_urgent |= record.cause.is_some_and(Cause::is_by_force);
            let has_other_key =
                matches!(done, KeyChange::Withdrawn { has_other_key, .. } if has_other_key);
            match done {
                KeyChange::Refused(status) => {
                    outcomes.push(Applied::KeyRefused(record.vm.id, status));
                    continue;
                }
                KeyChange::Accepted => tracing::info!(%id, "key accepted"),
                KeyChange::Withdrawn { was_off: false, .. } => {
                    tracing::info!(%id, cause = record.vm.cause, "key removed");
                    removals += 1;
                }
                KeyChange::Withdrawn { .. } => {}
            }
            outcomes.push(match writer.mark_applied(&record, has_other_key).await? {
                true => Applied::Matches(record.vm.into()),
                false => Applied::Outdated,
            });
        }
        if removals > 0 {
            writer
                .add_to_rotation_backlog(removals, self.clock.now())
                .await?;
        }
        if is_urgent {
            writer.hasten_rotation(self.clock.now()).await?;
        }
        writer.commit().await?;
        Ok(outcomes)
    }
}

/// This blocks.
fn carry_out(
    master: &dyn Backend,
    owed: Vec<VmRecord>,
    gives_pillar: bool,
) -> devvm_local::Result<Vec<(VmRecord, KeyChange)>> {
    let mut done = Vec::new();
    let mut active = Vec::new();
    for record in owed {
        withdraw_former_key(master, &record)?;
        if !record.is_active() {
            let outcome = withdraw(master, &record)?;
            done.push((record, outcome));
            continue;
        }
        if gives_pillar {
            // The pillar first, so that the minion never signs in without it.
            master.write_pillar(&record.vm.id, &Facts::of(&record))?;
        }
        active.push(record);
    }
    if active.is_empty() {
        return Ok(done);
    }

    let keys: Vec<_> = active
        .iter()
        .map(|it| (&it.vm.id, &it.public_key))
        .collect();
    let statuses = master.accept_all(&keys)?;
    for (record, mut status) in active.into_iter().zip(statuses) {
        if status == KeyStatus::Shadowed {
            // The VM's minion tried to sign in at that moment. If it does so again, `sweep_pending`
            // repairs that.
            status = master.accept(&record.vm.id, &record.public_key)?;
        }
        let outcome = match status.is_accepted() {
            true => KeyChange::Accepted,
            false => KeyChange::Refused(status),
        };
        done.push((record, outcome));
    }
    Ok(done)
}

fn withdraw_former_key(master: &dyn Backend, record: &VmRecord) -> devvm_local::Result<()> {
    let id = &record.vm.id;
    if let Some(former) = &record.former_key
        && *former != record.public_key
        && accepts(master, id, former)?
    {
        master.withdraw(id, former, record.is_removed_for_good())?;
    }
    Ok(())
}

fn withdraw(master: &dyn Backend, record: &VmRecord) -> devvm_local::Result<KeyChange> {
    let id = &record.vm.id;
    // A look is a job through salt-api, so an owner's own destroy does without.
    let status = match record.key_is_off || record.cause.is_some_and(Cause::is_by_force) {
        true => Some(master.key_files(id)?.status(&record.public_key)),
        false => None,
    };
    master.withdraw(id, &record.public_key, record.is_removed_for_good())?;
    let has_other_key = status == Some(KeyStatus::AnotherIsAccepted);
    // The key may have been put back by hand.
    let is_back = has_other_key || status.is_some_and(KeyStatus::is_accepted);
    Ok(KeyChange::Withdrawn {
        was_off: record.key_is_off && !is_back,
        has_other_key,
    })
}

fn accepts(master: &dyn Backend, id: &VmId, key: &PublicKey) -> devvm_local::Result<bool> {
    Ok(master.key_files(id)?.status(key).is_accepted())
}
