//! Writing VMs' keys again, after they have lapsed or a master has lost them.

use devvm_protocol::message::VmState;
use devvm_protocol::{Code, VmId};

use crate::audit::{Action, Entry};
use crate::identity::{Operator, Proof, Visitor};
use crate::masters::IdLock;
use crate::model::{Actor, Cause, Refusal, Result, VmRecord, known_vm};
use crate::store::{Reader, lease_clock};
use crate::vms::lifecycle::Lifecycle;
use crate::vms::refusals::{check_master_can_accept, check_no_ban_elsewhere, removed};
use crate::vms::transitions::Job;

const JOIN_ANEW: &str =
    "its owner can join again with a good credential, as by `devvm login` and `vagrant up`";

impl Lifecycle {
    /// A VM that had lapsed also gets a new lease. Returns a refusal for each that has failed.
    pub async fn restore(&self, operator: &Operator, ids: &[VmId]) -> Result<Vec<Refusal>> {
        self.reconciler.master().await?;
        self.end_what_has_no_sponsor().await?;
        self.in_batches(operator.actor(), Job::Restore, ids).await
    }

    pub async fn restore_in_page(&self, visitor: &Visitor, id: &VmId) -> Result<()> {
        let mut reader = self.store.read().await?;
        let record = known_vm(&mut reader, id).await?;
        visitor.check_may_act_on(&record)?;
        // A lead must not undo what the operator or the identity provider has decided.
        if self.access.is_cut_off(&mut reader, &record.sponsor).await? {
            let detail = format!(
                "{id} stays off the master, since its owner's login or key is not in force"
            );
            return Err(Refusal::new(Code::NotAllowed, detail, JOIN_ANEW).about(id));
        }
        drop(reader);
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
            let record = known_vm(&mut writer, id).await?;
            self.check_may_return(&mut writer, &record).await?;
            check_master_can_accept(id, keys.status(&record.public_key))?;
            check_no_ban_elsewhere(&mut writer, id).await?;
            if !record.is_active() {
                writer.set_active(id).await?;
                let clock = lease_clock::read(&mut writer, &self.clock).await?;
                writer.extend_lease(id, clock).await?;
            }
            writer.owe_to_masters(id).await?;
            let entry = Entry::of_vm(Action::Restore, &record.vm);
            entry.record(&mut writer, actor, self.clock.now()).await?;
        }
        writer.commit_batch().await?;
        self.apply(actor, lock).await?;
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
        let Some(login) = record.sponsor.login_id().filter(|_| !record.is_active()) else {
            return Ok(());
        };
        let login = reader.existing_login(login).await?;
        let clock = lease_clock::read(reader, &self.clock).await?;
        if !self.access.is_past_grace(&login, clock.reading) {
            return Ok(());
        }
        let cause = self.access.why_suspended(&login).sentence();
        Err(Refusal::new(
            Code::LoginSuspended,
            format_args!("{id} stays off the master, since its owner is suspended: {cause}"),
            "it comes back by itself once its owner is signed in and admitted again",
        ))
    }
}
