//! Taking a guest's report. It is only stored and shown: no rule of a VM's life looks at it.

use std::sync::Arc;
use std::time::Duration;

use devvm_protocol::message::VmState;
use devvm_protocol::report::{Highstate, Report};
use devvm_protocol::{Code, VmId};
use governor::Quota;
use jiff::{SignedDuration, Timestamp};

use super::refusals::removed;
use crate::clock::Clock;
use crate::identity::EnrolledVm;
use crate::model::{Refusal, Result};
use crate::rate_limit::RateLimit;
use crate::store::Store;

/// A VM may send this many at once, and then one in each `PACE`.
const BURST: u32 = 20;
const PACE: Duration = Duration::from_secs(5);
/// A report that follows a renewal this soon need not count as another sign of life.
const JUST_SEEN: SignedDuration = SignedDuration::from_secs(10);
/// A guest's clock counts as right within this, which covers a report's way to the server.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_secs(5);

pub(super) struct ReportLimit(RateLimit<VmId>);

impl ReportLimit {
    pub fn new() -> Self {
        let quota = Quota::with_period(PACE).expect("not zero");
        let quota = quota.allow_burst(BURST.try_into().expect("not zero"));
        Self(RateLimit::new(quota))
    }

    fn check(&self, id: &VmId) -> Result<()> {
        if self.0.allows(id) {
            return Ok(());
        }
        Err(Refusal::new(
            Code::TooManyReports,
            format_args!("{id} sends more than one report in {PACE:?}"),
            "send the latest one again in a moment",
        ))
    }
}

pub struct Reports {
    pub(super) store: Arc<Store>,
    pub(super) clock: Clock,
    pub(super) limit: ReportLimit,
}

impl Reports {
    /// Returns whether anything was stored. A report does not renew the lease. But it shows that
    /// a VM is back, such as from a laptop's sleep, up to an hour before its next renewal would.
    pub async fn take(&self, guest: &EnrolledVm, mut report: Report) -> Result<bool> {
        let vm = &guest.record().vm;
        self.limit.check(&vm.id)?;
        let now = self.clock.now();
        let last = self.store.read().await?.report(&vm.id).await?;
        let sent_at = report.sent_at.take();
        if let Some(highstate) = &mut report.highstate {
            highstate.failed_ids.truncate(Highstate::MOST_IDS);
            highstate.overridden_grains.truncate(Highstate::MOST_IDS);
            let stored = last.as_ref().and_then(|last| last.highstate.as_ref());
            highstate.at = match stored.filter(|it| it.run.is_some() && it.run == highstate.run) {
                Some(stored) => stored.at,
                None => by_our_clock(highstate.at, sent_at, now).max(vm.created_at),
            };
        }

        // Most reports say what the last one did, which takes no write lock to see.
        report.received_at = last.as_ref().and_then(|last| last.received_at);
        let is_new = last.as_ref() != Some(&report);
        let was_just_seen = (vm.seen_at).is_some_and(|at| now.duration_since(at).abs() < JUST_SEEN);
        if was_just_seen && !is_new {
            return Ok(false);
        }

        let mut writer = self.store.write().await?;
        let vm = writer.known_vm(&vm.id).await?.vm;
        match vm.state {
            VmState::Removed => return Err(removed(&vm)),
            VmState::Active if !was_just_seen => writer.mark_seen(&vm.id, now).await?,
            _ => {}
        }
        if is_new {
            report.received_at = Some(now);
            writer.save_report(&vm.id, &report).await?;
        }
        writer.commit().await?;
        Ok(true)
    }
}

/// `moment` is by a guest's clock, which showed `sent_at` just now. It cannot be in the future.
fn by_our_clock(moment: Timestamp, sent_at: Option<Timestamp>, now: Timestamp) -> Timestamp {
    let behind = sent_at.map(|sent_at| now.duration_since(sent_at));
    let behind = behind.filter(|behind| behind.abs() > CLOCK_TOLERANCE);
    let corrected = moment.checked_add(behind.unwrap_or_default());
    corrected.unwrap_or(now).min(now)
}
