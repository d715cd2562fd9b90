//! Writing VMs' keys again, after they have lapsed or a master has lost them.

use std::sync::Arc;

use devvm_protocol::message::VmState;
use devvm_protocol::{Code, VmId};

use crate::clock::Clock;
use crate::identity::{Authenticated, Validity, Visitor, past_grace};
use crate::masters::{IdLock, Reconciler};
use crate::model::{Actor, Cause, Operator, Policy, Refusal, Result, VmRecord};
use crate::store::{Reader, Store, lease_clock};
use crate::vms::refusals::{check_master_can_accept, check_no_ban_elsewhere, removed};
use crate::vms::removal::end_vms_of_ended_credentials;
use crate::vms::transitions::Transitions;

const JOIN_ANEW: &str =
    "its owner can join again with a good credential, as by `devvm login` and `vagrant up`";

#[derive(Clone)]
pub struct Restores {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) policy: Policy,
    pub(in crate::vms) clock: Clock,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
    pub(in crate::vms) transitions: Transitions,
}

impl Restores {
    /// A VM that had lapsed also gets a new lease. Returns a refusal for each that has failed.
    pub async fn restore(&self, operator: &Operator, ids: &[VmId]) -> Result<Vec<Refusal>> {
        self.reconciler.master().await?;
        end_vms_of_ended_credentials(&self.store, &self.policy.settings()).await?;
        self.restore_all(operator.actor(), ids).await
    }

    pub(in crate::vms) async fn restore_all(
        &self,
        actor: &Actor,
        ids: &[VmId],
    ) -> Result<Vec<Refusal>> {
        let restore = |lock| async move { self.restore_locked(actor, &lock).await };
        self.transitions.in_batches(ids, restore).await
    }

    /// Refuses what `restore_in_page` would, as far as the database can tell.
    pub async fn check_may_restore(&self, visitor: &Visitor, id: &VmId) -> Result<()> {
        let mut reader = self.store.read().await?;
        let record = reader.known_vm(id).await?;
        visitor.check_may_act_on(&record)?;
        // A lead must not undo what the operator or the identity provider has decided.
        let settings = self.policy.settings();
        let why = match Validity::read(&mut reader, &record.credential, &settings).await? {
            Validity::Valid => {
                let may_return = self.check_may_return(&mut reader, &record).await;
                return may_return.map_err(|refusal| refusal.about(id));
            }
            Validity::Suspended(why) => why.sentence(),
            Validity::Revoked => "it was revoked",
        };
        let detail = format!("the login or key that {id} depends on is not in force: {why}");
        Err(Refusal::new(Code::NotAllowed, detail, JOIN_ANEW).about(id))
    }

    pub async fn restore_in_page(&self, visitor: &Visitor, id: &VmId) -> Result<()> {
        self.check_may_restore(visitor, id).await?;
        self.reconciler.master().await?;
        let lock = self.reconciler.lock(id).await?;
        let restored = self.restore_locked(visitor.actor(), &lock).await;
        restored.map_err(|refusal| refusal.about(id))
    }

    pub(in crate::vms) async fn restore_locked(
        &self,
        actor: &Actor,
        lock: &IdLock<'_>,
    ) -> Result<()> {
        let on_master = self.reconciler.keys_of_all(lock).await?;
        let mut writer = self.store.write().await?;
        for (id, keys) in lock.ids().iter().zip(on_master) {
            let record = writer.known_vm(id).await?;
            self.check_may_return(&mut writer, &record).await?;
            let status = keys.status(&record.public_key);
            check_master_can_accept(id, status)?;
            check_no_ban_elsewhere(&mut writer, id).await?;
            self.transitions
                .restore(&mut writer, actor, &record, status)
                .await?;
        }
        writer.commit_batch().await?;
        let applied = self.transitions.apply(actor, lock).await;
        applied.map_err(|refusal| {
            refusal.after_recording("the restore is on record, but the master lacks the key")
        })?;
        Ok(())
    }

    /// Refuses a VM that only a join may bring back, or that would lapse again within a second.
    pub(in crate::vms) async fn check_may_return(
        &self,
        reader: &mut Reader,
        record: &VmRecord,
    ) -> Result<()> {
        let id = &record.vm.id;
        if record.vm.state == VmState::Removed {
            return Err(removed(&record.vm));
        }
        if record.cause == Some(Cause::Revoked) || reader.is_ending(id).await? {
            return Err(Refusal::new(
                Code::NotAllowed,
                format_args!("{id} stays off the master, since its login or key was revoked"),
                JOIN_ANEW,
            ));
        }
        if record.is_active() {
            return Ok(());
        }
        let (clock, settings) = (
            lease_clock::read(reader, &self.clock).await?,
            self.policy.settings(),
        );
        let Some(why) = past_grace(reader, &record.credential, clock.reading, &settings).await?
        else {
            return Ok(());
        };
        let cause = why.sentence();
        Err(Refusal::new(
            Code::LoginSuspended,
            format_args!("{id} stays off the master, since its owner is suspended: {cause}"),
            "it comes back by itself once its owner is signed in and admitted again",
        ))
    }
}
