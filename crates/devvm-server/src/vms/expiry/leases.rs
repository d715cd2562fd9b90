//! Leases: a VM that stays silent loses its key, until it joins again.

use devvm_protocol::message::{Enrolment, VmState};
use devvm_protocol::{Code, GroupName, VmId};
use jiff::Timestamp;

use crate::identity::EnrolledVm;
use crate::model::{Actor, Cause, Refusal, Result, VmRecord, known_vm};
use crate::settings::Group;
use crate::store::{LeaseClock, PAGE, Writer, lease_clock};
use crate::vms::lifecycle::Lifecycle;
use crate::vms::refusals::removed;

/// In one transaction.
const LAPSES_AT_ONCE: usize = 50;

impl Lifecycle {
    pub async fn renew(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let id = &guest.record().vm.id;
        let mut writer = self.store.write().await?;
        let mut record = known_vm(&mut writer, id).await?;
        let sponsor = self.access.check_sponsor(&mut writer, &record.sponsor);
        match (check_is_active(&record), sponsor.await) {
            // This refusal says what was revoked, and when.
            (_, Err(refusal)) if record.cause == Some(Cause::Revoked) => return Err(refusal),
            (active, sponsored) => active.and(sponsored)?,
        }
        self.policy.group(&record.vm.group)?;
        record.vm.seen_at = Some(self.start_lease(&mut writer, id).await?);
        writer.commit().await?;
        self.refresh_pillar(id).await?;
        self.reconciler.describe(record).await
    }

    /// At start-up, so that the time for which the server was down counts against no lease.
    pub async fn resume_leases(&self) -> Result<()> {
        lease_clock::resume(&self.store, self.clock.now()).await
    }

    /// Keeps the lease clock going, and lapses the VMs that are due.
    pub async fn check_leases(&self, actor: &Actor) -> Result<()> {
        let clock = self.lease_ticker.tick(&self.store, &self.clock).await?;
        for (name, group) in &self.policy.settings().groups {
            if group.ephemeral {
                self.tidy_ephemeral(actor, name, group, clock).await?;
                continue;
            }
            // Most of the time nobody is due, which takes no write lock to see.
            let due =
                lease_clock::due(&mut self.store.read().await?, name, group, clock, 1).await?;
            if !due.is_empty() {
                self.lapse_due(actor, name, group, clock).await?;
            }
        }
        Ok(())
    }

    /// Returns the time at which it starts.
    pub(in crate::vms) async fn start_lease(
        &self,
        writer: &mut Writer,
        id: &VmId,
    ) -> Result<Timestamp> {
        let clock = lease_clock::read(writer, &self.clock).await?;
        writer.mark_renewed(id, clock).await?;
        Ok(clock.read_at)
    }

    /// This is how an existing VM gets its pillar once the operator has turned that on.
    pub(in crate::vms) async fn refresh_pillar(&self, id: &VmId) -> Result<()> {
        if !self.policy.settings().salt.gives_pillar() {
            return Ok(());
        }
        let lock = self.reconciler.lock(id).await?;
        self.reconciler.write_pillar(&lock, id).await
    }

    /// Lapses up to a page of VMs. The next turn takes the next page.
    async fn lapse_due(
        &self,
        actor: &Actor,
        name: &GroupName,
        group: &Group,
        clock: LeaseClock,
    ) -> Result<()> {
        let reason =
            Cause::LeaseRanOut.worded(format_args!("its lease of {} ran out", group.lease));
        let mut lapsed = Vec::new();
        while lapsed.len() < PAGE {
            let mut writer = self.store.write().await?;
            let ids = lease_clock::due(&mut writer, name, group, clock, LAPSES_AT_ONCE).await?;
            if ids.is_empty() {
                break;
            }
            for id in &ids {
                self.lapse(&mut writer, actor, id, &reason).await?;
                writer.mark_expired(id, clock.read_at).await?;
            }
            writer.commit_batch().await?;
            lapsed.extend(ids);
        }
        self.apply_all(actor, &lapsed).await
    }
}

fn check_is_active(VmRecord { vm, cause, .. }: &VmRecord) -> Result<()> {
    let hint = match (vm.state, cause) {
        (VmState::Active, _) => return Ok(()),
        (VmState::Removed, _) => return Err(removed(vm)),
        (_, Some(Cause::Banned)) => "ask the master's operator to lift the ban",
        (_, Some(Cause::OwnerSuspended)) => {
            "it comes back once its owner is admitted again, or has run `devvm login --sso`"
        }
        _ => "run `vagrant up`, or `devvm-agent join` with a service key, to bring it back",
    };
    let why = vm.cause.as_deref().unwrap_or_default();
    Err(Refusal::new(
        Code::VmLapsed,
        format_args!("{} has lapsed: {why}", vm.id),
        hint,
    ))
}
