//! Writing an event, in the same transaction as the change that it describes.

use devvm_protocol::message::Vm;
use devvm_protocol::{GroupName, VmId};
use jiff::Timestamp;

use super::action::Action;
use crate::model::{Actor, KeyRecord, LoginRecord, Name, Owner, Result};
use crate::store::{Event, Writer};

/// An event that is yet to be recorded.
pub(crate) struct AuditEntry {
    action: Action,
    vm: Option<VmId>,
    owner: Option<Name>,
    group: Option<GroupName>,
    detail: Option<String>,
    shift: i64,
}

impl AuditEntry {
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

    pub fn of_person(action: Action, owner: &Owner) -> Self {
        Self {
            owner: Some(Name {
                text: owner.name().clone(),
                is_verified: owner.is_verified(),
            }),
            detail: Some(format!("person {}", owner.owner_id().id())),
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
        let mut detail = format!("key {}", key.id);
        if !key.other_groups.is_empty() {
            detail += &format!(", of {}", key.groups_in_words());
        }
        Self {
            owner: key.person.clone().map(Name::verified),
            group: Some(key.group.clone()),
            detail: Some(detail),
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

pub(super) fn event(action: &str, actor: &Actor, owner: Option<Name>, now: Timestamp) -> Event {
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
