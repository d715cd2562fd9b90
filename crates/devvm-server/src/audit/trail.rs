//! Who did what to which VM, when and from where. An event is written in the same transaction as
//! the change that it describes.

use std::num::NonZeroU32;
use std::sync::Arc;

use devvm_protocol::message::Vm;
use devvm_protocol::{GroupName, VmId};
use governor::Quota;
use jiff::Timestamp;

use super::action::Action;
use crate::clock::Clock;
use crate::model::{Actor, LoginRecord, Name, Refusal, Result, Somebody, Who};
use crate::rate_limit::RateLimit;
use crate::store::{self, Event, KeyRecord, Store, Writer};

/// An event that is yet to be recorded.
pub(crate) struct Entry {
    action: Action,
    vm: Option<VmId>,
    owner: Option<Name>,
    group: Option<GroupName>,
    detail: Option<String>,
    shift: i64,
}

impl Entry {
    pub fn new(action: Action) -> Self {
        Self {
            action,
            vm: None,
            owner: None,
            group: None,
            detail: None,
            shift: 0,
        }
    }

    /// `vm` is in the state that it had before the action, unless it is new.
    pub fn of_vm(action: Action, vm: &Vm) -> Self {
        Self {
            vm: Some(vm.id.clone()),
            owner: Some(Name::of_owner(vm)),
            group: Some(vm.group.clone()),
            shift: action.shift(vm.state),
            ..Self::new(action)
        }
    }

    pub fn of_login(action: Action, login: &LoginRecord) -> Self {
        Self {
            owner: Some(Name::of_login(login)),
            group: Some(login.group.clone()),
            detail: Some(format!("login {}", login.id)),
            ..Self::new(action)
        }
    }

    pub fn of_person(action: Action, somebody: &Somebody) -> Self {
        Self {
            owner: Some(Name {
                text: somebody.name().clone(),
                is_verified: somebody.is_verified(),
            }),
            detail: Some(format!("person {}", somebody.holder().id())),
            ..Self::new(action)
        }
    }

    pub fn of_group(action: Action, group: &GroupName) -> Self {
        Self {
            group: Some(group.clone()),
            ..Self::new(action)
        }
    }

    pub fn of_key(action: Action, key: &KeyRecord) -> Self {
        Self {
            owner: key.person.clone().map(Name::verified),
            group: Some(key.group.clone()),
            detail: Some(format!("key {}", key.id)),
            ..Self::new(action)
        }
    }

    pub fn detail(self, detail: impl ToString) -> Self {
        Self {
            detail: Some(detail.to_string()),
            ..self
        }
    }

    pub async fn record(self, writer: &mut Writer, actor: &Actor, now: Timestamp) -> Result<()> {
        let Self {
            action,
            vm,
            owner,
            group,
            detail,
            shift,
        } = self;
        let event = Event {
            vm,
            group,
            detail,
            shift,
            ..event(action.name(), actor, owner, now)
        };
        Ok(writer.insert_event(event).await?)
    }
}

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

/// It is filed under the caller's own group and name, since it changed nothing of anyone else's.
pub(crate) fn refusal_event(call: &str, actor: &Actor, refusal: &Refusal, now: Timestamp) -> Event {
    let (own_vm, owner, group) = match actor.who.clone() {
        Who::Stranger | Who::Server | Who::Operator(_) | Who::Aws(_) => (None, None, None),
        Who::Key { group, person, .. } => (None, person.map(Name::verified), Some(group)),
        Who::Oidc(_, name) => (None, Some(Name::verified(name)), None),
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

fn event(action: &str, actor: &Actor, owner: Option<Name>, now: Timestamp) -> Event {
    let actor_name = actor.who.name();
    Event {
        at: now,
        action: action.to_owned(),
        actor: actor.who.to_string(),
        actor_verified: actor_name.as_ref().map(|name| name.is_verified),
        actor_name: actor_name.map(|name| name.text),
        owner_verified: owner.as_ref().map(|name| name.is_verified),
        owner: owner.map(|name| name.text),
        address: actor
            .request
            .as_ref()
            .map(|request| request.address.to_string()),
        request_id: actor.request.as_ref().map(|request| request.id.clone()),
        ..Event::default()
    }
}
