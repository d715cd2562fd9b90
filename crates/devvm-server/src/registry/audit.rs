//! Who did what to which VM, when and from where. An event is written in the transaction of the
//! change that it tells of.

use std::cell::RefCell;
use std::net::IpAddr;

use devvm_protocol::message::{Vm, VmState};
use devvm_protocol::{Arn, VmId};

use super::{Refusal, Registry, Result};
use crate::store::{Event, EventFilter, KeyRecord, LoginRecord, MachineRecord, Writer};

const STRANGER: &str = "unknown";

tokio::task_local! {
    /// What the running request or command has shown of itself so far. It travels with the task, so
    /// that a refusal from any depth can be put down to its caller.
    static TRAIL: RefCell<Event>;
}

pub struct Trail(Event);

/// What an event is about.
pub(super) enum Subject<'a> {
    Vm(&'a Vm),
    Login(&'a LoginRecord),
    Key(&'a KeyRecord),
    Master,
}

impl Trail {
    pub fn of(actor: &str) -> Self {
        Self(Event { actor: actor.to_owned(), ..Event::default() })
    }

    pub fn of_request(peer: IpAddr, request_id: &str) -> Self {
        let (address, request_id) = (Some(peer.to_string()), Some(request_id.to_owned()));
        Self(Event { address, request_id, ..Self::of(STRANGER).0 })
    }

    pub fn follow<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        TRAIL.scope(RefCell::new(self.0), work)
    }
}

pub fn knows_caller() -> bool {
    so_far().actor != STRANGER
}

pub(super) fn called_by_key(key: &KeyRecord) {
    learn(format!("key {}", key.id), |trail| trail.group = Some(key.group.clone()));
}

pub(super) fn called_by_login(login: &LoginRecord) {
    learn(format!("login {}", login.id), |trail| Subject::Login(login).name_in(trail));
}

pub(super) fn called_by_operator() {
    learn("operator".to_owned(), |_| ());
}

pub(super) fn called_by_arn(arn: &Arn) {
    learn(arn.to_string(), |_| ());
}

pub(super) fn called_by_vm(vm: &Vm) {
    learn("the VM".to_owned(), |trail| Subject::Vm(vm).name_in(trail));
}

pub(super) fn called_by_machine(machine: &MachineRecord) {
    learn(format!("machine {}", machine.id.short()), |trail| {
        trail.group = Some(machine.group.clone())
    });
}

pub(super) fn concerns(id: &VmId) {
    learn(so_far().actor, |trail| trail.vm = Some(id.clone()));
}

fn learn(actor: String, more: impl FnOnce(&mut Event)) {
    // Outside a request or a command there is nobody to put anything down to.
    let _ = TRAIL.try_with(|trail| {
        let mut trail = trail.borrow_mut();
        trail.actor = actor;
        more(&mut trail);
    });
}

fn so_far() -> Event {
    TRAIL.try_with(|trail| trail.borrow().clone()).unwrap_or_else(|_| Trail::of(STRANGER).0)
}

impl Subject<'_> {
    fn name_in(&self, event: &mut Event) {
        match self {
            Self::Vm(vm) => {
                event.vm = Some(vm.id.clone());
                (event.owner, event.group) = (Some(vm.owner.clone()), Some(vm.group.clone()));
            }
            Self::Login(login) => {
                event.detail = Some(format!("login {}", login.id));
                (event.owner, event.group) = (Some(login.owner.clone()), Some(login.group.clone()));
            }
            Self::Key(key) => {
                (event.detail, event.group) =
                    (Some(format!("key {}", key.id)), Some(key.group.clone()));
            }
            Self::Master => {}
        }
    }
}

impl Registry {
    pub(super) async fn note(
        &self,
        tx: &mut Writer,
        action: &str,
        subject: Subject<'_>,
        detail: Option<&str>,
    ) -> Result<()> {
        let Event { actor, address, request_id, .. } = so_far();
        let (at, action, detail) = (self.clock.now(), action.to_owned(), detail.map(str::to_owned));
        let mut event =
            Event { at, action, actor, address, request_id, detail, ..Event::default() };
        // The VM is as it was before the change, unless it is new.
        if let Subject::Vm(vm) = subject {
            event.shift = match (event.action.as_str(), vm.state == VmState::Active) {
                ("enrol" | "import", _) | ("rejoin" | "restore", false) => 1,
                ("lapse" | "remove", true) => -1,
                _ => 0,
            };
        }
        subject.name_in(&mut event);
        Ok(tx.insert_event(event).await?)
    }

    /// A refusal changes nothing, so it has a transaction of its own, and the log if that fails.
    pub async fn note_refusal(&self, call: &str, refusal: &Refusal) {
        let event = Event {
            at: self.clock.now(),
            action: call.to_owned(),
            detail: Some(refusal.detail.clone()),
            refusal: Some(refusal.code.to_string()),
            ..so_far()
        };
        let write = async {
            let mut tx = self.store.write().await?;
            tx.insert_event(event).await?;
            tx.commit().await
        };
        if let Err(error) = write.await {
            tracing::error!(%error, "cannot add that refusal to the audit trail");
        }
    }

    pub async fn events(&self, filter: EventFilter) -> Result<Vec<Event>> {
        let group = filter.group.clone();
        self.unless_mistyped(group.as_ref(), self.store.read().await?.events(filter).await?)
    }

    pub async fn trim_events(&self) -> Result<()> {
        let mut tx = self.store.write().await?;
        tx.forget_events(self.clock.now() - self.settings().audit_retention.0).await?;
        Ok(tx.commit().await?)
    }
}
