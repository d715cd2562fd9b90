//! Leases: a VM that stays silent loses its key, until it joins again.

use std::sync::Arc;

use devvm_protocol::message::{Enrolment, VmState};
use devvm_protocol::{Code, GroupName};

use crate::clock::Clock;
use crate::identity::{EnrolledVm, Logins, VmTokens};
use crate::masters::Reconciler;
use crate::model::{Actor, Cause, Policy, Refusal, Result, VmRecord};
use crate::settings::Group;
use crate::store::{LeaseClock, PAGE, Store, Ticker, lease_clock};
use crate::vms::refusals::removed;
use crate::vms::transitions::Transitions;

/// In one transaction.
const LAPSES_AT_ONCE: usize = 50;

pub struct Leases {
    pub(in crate::vms) store: Arc<Store>,
    pub(in crate::vms) policy: Policy,
    pub(in crate::vms) clock: Clock,
    pub(in crate::vms) logins: Logins,
    pub(in crate::vms) vm_tokens: VmTokens,
    pub(in crate::vms) reconciler: Arc<Reconciler>,
    pub(in crate::vms) transitions: Transitions,
    pub(in crate::vms) ticker: Ticker,
}

impl Leases {
    pub async fn renew(&self, guest: &EnrolledVm) -> Result<Enrolment> {
        let id = &guest.record().vm.id;
        let mut writer = self.store.write().await?;
        let mut record = writer.known_vm(id).await?;
        let may_renew = self
            .vm_tokens
            .check_may_renew(&mut writer, &record.credential);
        match (check_is_active(&record), may_renew.await) {
            // This refusal says what was revoked, and when.
            (_, Err(refusal)) if record.cause == Some(Cause::Revoked) => return Err(refusal),
            (active, may_renew) => active.and(may_renew)?,
        }
        self.policy.group(&record.vm.group)?;
        record.vm.seen_at = Some(self.transitions.start_lease(&mut writer, id).await?);
        writer.commit().await?;
        self.transitions.refresh_pillar(id).await?;
        self.reconciler.describe(record).await
    }

    /// At start-up, so that the time for which the server was down counts against no lease.
    pub async fn resume(&self) -> Result<()> {
        lease_clock::resume(&self.store, self.clock.now()).await
    }

    /// Keeps the lease clock going, and lapses the VMs that are due.
    pub async fn check(&self, actor: &Actor) -> Result<()> {
        let clock = self.ticker.tick(&self.store, &self.clock).await?;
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
                self.transitions
                    .lapse(&mut writer, actor, id, &reason)
                    .await?;
                writer.mark_expired(id, clock.read_at).await?;
            }
            writer.commit_batch().await?;
            lapsed.extend(ids);
        }
        self.transitions.apply_all(actor, &lapsed).await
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
