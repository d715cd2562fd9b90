//! Leases: a VM that stays silent loses its key, until it joins again.
//!
//! They run on the lease clock, which stands still while the server does. So its own downtime, a
//! restored backup or a jump of the system's clock lapses nobody.

use devvm_protocol::message::{Enrolment, VmState};
use devvm_protocol::{Code, GroupName, VmId};
use jiff::SignedDuration;

use super::audit::Subject;
use super::{EnrolledVm, Refusal, Registry, Result, removal};
use crate::clock::minute;
use crate::settings::Group;
use crate::store::{Cause, LeaseClock, Reader, Reason, VmRecord, Writer};

/// How often a running server stores the lease clock.
const HEARTBEAT: SignedDuration = SignedDuration::from_mins(1);
/// A longer gap between two heartbeats means that the server was not running.
const LONGEST_GAP: SignedDuration = SignedDuration::from_mins(5);

impl Registry {
    pub async fn renew(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let id = &guest.record().vm.id;
        let mut tx = self.store.write().await?;
        let mut record = tx.vm(id).await?.ok_or_else(|| removal::unknown_vm(id))?;
        match record.vm.state {
            VmState::Active => self.check_sponsor(&mut tx, &record).await?,
            VmState::Removed => return Err(removal::removed(&record.vm)),
            _ => {
                let cause = record.vm.cause.unwrap_or_default();
                let hint = match record.cause {
                    Some(Cause::Banned) => "ask the master's operator to lift the ban",
                    _ => {
                        "run `vagrant up`, or `devvm-agent join` with a service key, to bring it back"
                    }
                };
                return Err(Refusal::new(
                    Code::VmLapsed,
                    format_args!("{id} has lapsed: {cause}"),
                    hint,
                ));
            }
        }
        self.group(&record.vm.group)?;
        record.vm.seen_at = self.start_lease(&mut tx, id).await?.read_at;
        tx.commit().await?;
        // This is also how a VM gets its pillar once the operator has turned that on.
        if self.settings().salt.gives_pillar() {
            let lock = self.lock(id).await?;
            let now = self.store.read().await?.vm(id).await?;
            if let Some(now) = now.filter(|now| now.vm.state == VmState::Active) {
                self.write_pillar(&lock, &now.vm).await?;
            }
        }
        self.describe(record).await
    }

    pub(super) async fn start_lease(&self, tx: &mut Writer, id: &VmId) -> Result<LeaseClock> {
        let clock = self.read_lease_clock(tx.lease_clock().await?);
        tx.mark_renewed(id, clock).await?;
        Ok(clock)
    }

    /// At start-up: the time since the last heartbeat does not count.
    pub async fn resume_leases(&self) -> Result<()> {
        let mut tx = self.store.write().await?;
        let stopped = tx.lease_clock().await?;
        tx.set_lease_clock(LeaseClock { read_at: self.clock.now(), ..stopped }).await?;
        Ok(tx.commit().await?)
    }

    /// Keeps the lease clock, and lapses the VMs that are due, up to the cap.
    pub async fn check_leases(&self) -> Result<()> {
        let stored = self.store.read().await?.lease_clock().await?;
        let clock = self.read_lease_clock(stored);
        // Servers whose clocks differ a little must not take turns at setting it back and ahead.
        if !(-LONGEST_GAP..HEARTBEAT).contains(&clock.read_at.duration_since(stored.read_at)) {
            let mut tx = self.store.write().await?;
            tx.set_lease_clock(clock).await?;
            tx.commit().await?;
        }
        for (name, group) in &self.settings().groups {
            // Most of the time nobody is due, which takes no write lock to see.
            if !due(&mut self.store.read().await?, name, group, clock).await?.is_empty() {
                self.lapse_due(name, group, clock).await?;
            }
        }
        Ok(())
    }

    /// The groups in which the cap holds lapses back, each with the number that wait.
    pub async fn lapses_held_back(&self) -> Result<Vec<(GroupName, usize)>> {
        let mut tx = self.store.read().await?;
        let clock = self.read_lease_clock(tx.lease_clock().await?);
        let mut held = Vec::new();
        for (name, group) in &self.settings().groups {
            let silent = tx.silent_vms(name, clock.reading - group.lease.0, u32::MAX).await?;
            let waiting =
                silent.len().saturating_sub(due(&mut tx, name, group, clock).await?.len());
            held.extend((waiting > 0).then(|| (name.clone(), waiting)));
        }
        Ok(held)
    }

    /// A VM survives its owner's holiday and logout, but not the revocation of its login or key.
    pub(super) async fn check_sponsor(&self, tx: &mut Reader, record: &VmRecord) -> Result<()> {
        if let Some(id) = record.sponsor.login_id()
            && let Some(login) = tx.login(id).await?
        {
            return self.check_not_revoked(tx, &login).await;
        }
        if let Some(id) = record.sponsor.key_id()
            && let Some(at) = tx.key(id).await?.and_then(|key| key.revoked_at)
        {
            return Err(Refusal::new(
                Code::KeyRevoked,
                format_args!(
                    "the service key {id} that this VM joined with was revoked on {}",
                    minute(at)
                ),
                "run `devvm-agent join` with a current service key",
            ));
        }
        Ok(())
    }

    /// The caller commits, and then applies.
    pub(super) async fn mark_lapsed(
        &self,
        tx: &mut Writer,
        id: &VmId,
        reason: &Reason,
    ) -> Result<()> {
        if let Some(record) = tx.vm(id).await?.filter(|record| record.vm.state == VmState::Active) {
            tx.set_inactive(id, reason).await?;
            tx.owe_to_masters(id).await?;
            self.note(tx, "lapse", Subject::Vm(&record.vm), Some(&reason.sentence)).await?;
        }
        Ok(())
    }

    async fn lapse_due(&self, name: &GroupName, group: &Group, clock: LeaseClock) -> Result<()> {
        let mut tx = self.store.write().await?;
        let ids = due(&mut tx, name, group, clock).await?;
        for id in &ids {
            self.mark_lapsed(
                &mut tx,
                id,
                &Cause::LeaseRanOut.worded(format!("its lease of {} ran out", group.lease)),
            )
            .await?;
            tx.mark_expired(id, clock.read_at).await?;
        }
        tx.commit().await?;
        for id in &ids {
            self.apply(id).await?;
        }
        Ok(())
    }

    pub(super) fn read_lease_clock(&self, stored: LeaseClock) -> LeaseClock {
        let now = self.clock.now();
        let gap = Some(now.duration_since(stored.read_at));
        let ran = gap.filter(|gap| (SignedDuration::ZERO..=LONGEST_GAP).contains(gap));
        LeaseClock { reading: stored.reading + ran.unwrap_or_default(), read_at: now }
    }
}

/// Many leases that end together point to a fault, such as a firewall, more than to idle VMs. So in
/// an hour only 10 VMs lapse, or a fifth of the group if that is more.
async fn due(
    tx: &mut Reader,
    name: &GroupName,
    group: &Group,
    clock: LeaseClock,
) -> Result<Vec<VmId>> {
    let lapsed = tx.expired_since(name, clock.read_at - SignedDuration::from_hours(1)).await?;
    let cap = ((tx.active_in_group(name).await? + lapsed) / 5).max(10);
    Ok(tx.silent_vms(name, clock.reading - group.lease.0, cap.saturating_sub(lapsed)).await?)
}
