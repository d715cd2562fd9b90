//! Taking a guest's report. It is only stored and shown: no rule of a VM's life looks at it.

use std::sync::Arc;
use std::time::Duration;

use devvm_protocol::health::Health;
use devvm_protocol::message::VmState;
use devvm_protocol::report::{Highstate, Report};
use devvm_protocol::{Code, VmId};
use governor::Quota;

use super::refusals::removed;
use crate::clock::Clock;
use crate::identity::EnrolledVm;
use crate::model::{Refusal, Result};
use crate::rate_limit::RateLimit;
use crate::store::Store;

/// A VM may send this many at once, and then one in each `PACE`.
const BURST: u32 = 20;
const PACE: Duration = Duration::from_secs(5);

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
    /// A report does not renew the lease, and does not count as being seen.
    pub async fn take(&self, guest: &EnrolledVm, mut report: Report) -> Result<()> {
        let id = &guest.record().vm.id;
        self.limit.check(id)?;
        if let Some(highstate) = &mut report.highstate {
            highstate.failed_ids.truncate(Highstate::MOST_IDS);
        }
        // Most reports say what the last one did, which takes no write lock to see.
        if let Some(last) = self.store.read().await?.report(id).await? {
            report.received_at = last.received_at;
            if report == last {
                return Ok(());
            }
        }

        let mut writer = self.store.write().await?;
        let vm = writer.known_vm(id).await?.vm;
        if vm.state == VmState::Removed {
            return Err(removed(&vm));
        }
        report.received_at = Some(self.clock.now());
        writer.save_report(id, &report, health_by(&report)).await?;
        Ok(writer.commit().await?)
    }
}

fn health_by(report: &Report) -> Health {
    if report.minion_running == Some(false) {
        Health::MinionDown
    } else if (report.highstate.as_ref()).is_some_and(|last| !last.has_passed()) {
        Health::HighstateFailed
    } else {
        Health::Ok
    }
}
