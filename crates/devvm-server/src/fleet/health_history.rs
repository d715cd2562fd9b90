//! Which changes of health belong in a VM's history.

use devvm_protocol::health::{Health, HistoryEntry};
use devvm_protocol::message::VmState;
use jiff::Timestamp;

use super::diagnosis::reason;
use crate::store::{HealthChange, HealthHistories, VmHealth};

const MOST_KEPT: usize = 20;

/// The histories that these VMs' present health adds to.
pub(super) fn changed(
    mut histories: HealthHistories,
    vms: &[VmHealth],
    now: Timestamp,
) -> HealthHistories {
    let mut changed = HealthHistories::new();
    for it in vms {
        let mut history = histories.remove(&it.vm.id).unwrap_or_default();
        let change = HealthChange {
            at: now,
            health: it.health,
            reason: reason(it),
        };
        // A lapse or a removal is an event already.
        if it.vm.state == VmState::Active && is_news(&change, history.first()) {
            history.insert(0, change);
            history.truncate(MOST_KEPT);
            changed.insert(it.vm.id.clone(), history);
        }
    }
    changed
}

/// A new VM's way to `ok` is routine, and so are going offline and coming back as before.
fn is_news(change: &HealthChange, last: Option<&HealthChange>) -> bool {
    match (change.health, last) {
        (Health::Offline | Health::Unknown, _) => false,
        (Health::Ok | Health::NotConfigured, None) => false,
        (_, None) => true,
        (_, Some(last)) => (last.health, &last.reason) != (change.health, &change.reason),
    }
}

pub(super) fn in_words(change: HealthChange) -> HistoryEntry {
    HistoryEntry {
        at: change.at,
        action: "health".to_owned(),
        what: format!("health: {}", change.health),
        by: "the server".to_owned(),
        address: None,
        detail: change.reason,
    }
}
