//! What is wrong with one VM, as causes that it may share with others.

use devvm_protocol::health::Health;
use devvm_protocol::message::VmState;
use devvm_protocol::report::{Highstate, HighstateOutcome};
use jiff::Timestamp;

use crate::model::FleetCause;
use crate::store::{VmCause, VmHealth};

/// A failed highstate stays a cause while its VM is offline, or has some other trouble too.
pub(super) fn of(it: &VmHealth, now: Timestamp) -> Vec<VmCause> {
    let mut causes = Vec::new();
    if it.health.is_unwell() && it.health != Health::HighstateFailed {
        let since = it.health_since.unwrap_or(now);
        causes.push((FleetCause::Health(it.health), since));
    }
    if let Some(last) = it.highstate().filter(|_| it.vm.state == VmState::Active) {
        causes.extend(of_highstate(last).into_iter().map(|cause| (cause, last.at)));
    }
    let vm_cause = |(cause, since)| VmCause {
        vm: it.vm.id.clone(),
        cause,
        group: it.vm.group.clone(),
        owner: it.vm.owner.clone(),
        since,
    };
    causes.into_iter().map(vm_cause).collect()
}

fn of_highstate(last: &Highstate) -> Vec<FleetCause> {
    // A guest may name a state twice.
    let mut ids = last.failed_ids.clone();
    ids.sort();
    ids.dedup();
    match last.outcome {
        HighstateOutcome::Passed => Vec::new(),
        HighstateOutcome::Failed if !ids.is_empty() => {
            ids.into_iter().map(FleetCause::State).collect()
        }
        outcome => vec![FleetCause::Highstate(outcome)],
    }
}
