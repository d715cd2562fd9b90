//! Recording refusals, which go with no other change.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::Quota;
use jiff::Timestamp;

use super::entry::event;
use crate::clock::Clock;
use crate::model::{Actor, Name, Refusal, Who};
use crate::rate_limit::RateLimit;
use crate::store::{self, Event, Store};

/// Of one kind, from one credential. The log has them all.
const REFUSALS_PER_HOUR: NonZeroU32 = NonZeroU32::new(30).expect("not zero");

/// The writes to the trail that go with no other change.
pub struct AuditTrail {
    store: Arc<Store>,
    clock: Clock,
    repeats: RateLimit<String>,
}

impl AuditTrail {
    pub(crate) fn new(store: &Arc<Store>, clock: &Clock) -> Self {
        Self {
            store: store.clone(),
            clock: clock.clone(),
            repeats: RateLimit::new(Quota::per_hour(REFUSALS_PER_HOUR)),
        }
    }

    /// If this fails, it goes to the log, so that the caller still gets the refusal itself.
    pub async fn record_refusal(&self, call: &str, actor: &Actor, refusal: &Refusal) {
        if self.is_too_frequent(actor, refusal) {
            return;
        }
        let event = refusal_event(call, actor, refusal, self.clock.now());
        if let Err(error) = self.insert(event).await {
            tracing::error!(%error, "cannot add that refusal to the audit trail");
        }
    }

    /// Strangers are limited by their address, before they get here.
    fn is_too_frequent(&self, actor: &Actor, refusal: &Refusal) -> bool {
        let kind = format!("{:?} {}", actor.who, refusal.code);
        !actor.is_stranger() && !self.repeats.allows(&kind)
    }

    async fn insert(&self, event: Event) -> store::Result<()> {
        let mut writer = self.store.write().await?;
        writer.insert_event(event).await?;
        writer.commit().await
    }
}

/// A refusal is filed under the caller's own group and name, since it changed nothing of anyone
/// else's.
pub(crate) fn refusal_event(call: &str, actor: &Actor, refusal: &Refusal, now: Timestamp) -> Event {
    let (own_vm, owner, group) = match actor.who.clone() {
        Who::Stranger | Who::Server | Who::Operator(_) | Who::Aws(_) => (None, None, None),
        Who::Key { group, person, .. } => (None, person.map(Name::verified), Some(group)),
        Who::Oidc(_, name) | Who::Admin(_, name) => (None, Some(Name::verified(name)), None),
        Who::Machine { group, .. } => (None, None, Some(group)),
        Who::Login { owner, group, .. } => (None, Some(owner), Some(group)),
        Who::Vm { id, owner, group } => (Some(id), Some(owner), Some(group)),
    };
    Event {
        vm: refusal.vm.clone().or(own_vm),
        group,
        detail: Some(refusal.detail.clone()),
        refusal: Some(refusal.code.to_string()),
        ..event(call, actor, owner, now)
    }
}
