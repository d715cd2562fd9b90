//! Why a VM is not well, and what the one who asks can do about it. Lists, doctors and the page all
//! show these words.

use devvm_protocol::health::{Health, ListedVm};
use devvm_protocol::message::{BANNED, VmState};
use devvm_protocol::people::Role;
use devvm_protocol::report::{self, NextStep, Obstacle};

use crate::identity::{Developer, Visitor};
use crate::model::{Cause, Credential};
use crate::store::VmHealth;

/// Any of these makes a machine join again.
const JOIN: &str = "`vagrant up` or `devvm attach`";

/// Who asks.
#[derive(Clone, Copy)]
pub(super) enum Requester<'a> {
    Operator,
    Developer(&'a Developer),
}

/// What the requester is to one VM.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Owner,
    Lead,
    Viewer,
    Operator,
}

impl<'a> From<&'a Visitor> for Requester<'a> {
    fn from(visitor: &'a Visitor) -> Self {
        match visitor {
            Visitor::Operator(_) => Self::Operator,
            Visitor::Developer(developer) => Self::Developer(developer),
        }
    }
}

impl Requester<'_> {
    pub fn diagnose(self, vm_health: VmHealth) -> ListedVm {
        let reason = reason(&vm_health);
        let next_step = next_step(
            &vm_health,
            self.relation_to(&vm_health),
            &self.place_of(&vm_health),
        );
        ListedVm {
            vm: vm_health.vm,
            health: vm_health.health,
            health_since: vm_health.health_since,
            reason,
            next_step,
            report: vm_health.report,
        }
    }

    pub fn diagnose_all(self, vms: Vec<VmHealth>) -> Vec<ListedVm> {
        vms.into_iter().map(|it| self.diagnose(it)).collect()
    }

    /// Follows a command that works only on the VM's own host, if its owner asks from another.
    fn place_of(self, vm_health: &VmHealth) -> String {
        let is_elsewhere = match (self, vm_health.credential.login_id()) {
            (Self::Developer(developer), Some(login)) => {
                self.relation_to(vm_health) == Relation::Owner && *login != developer.login().id
            }
            _ => false,
        };
        match &vm_health.vm.computer {
            _ if !is_elsewhere => String::new(),
            Some(computer) => format!(" on {computer}"),
            None => " on the computer that has it".to_owned(),
        }
    }

    fn relation_to(self, vm_health: &VmHealth) -> Relation {
        match self {
            Self::Operator => Relation::Operator,
            Self::Developer(developer)
                if vm_health.owner_id == Some(developer.login().owner_id()) =>
            {
                Relation::Owner
            }
            Self::Developer(developer) if developer.person().role == Role::Lead => Relation::Lead,
            Self::Developer(_) => Relation::Viewer,
        }
    }
}

pub(super) fn reason(it: &VmHealth) -> Option<String> {
    if it.vm.is_banned() {
        return Some(format!("it is {BANNED}"));
    }
    if let Some(cause) = &it.vm.cause {
        return Some(format!("it is {}: {cause}", it.vm.state));
    }
    let reason = match it.health {
        Health::Ok => return None,
        Health::HighstateFailed => &format!("its last highstate {}", it.highstate()?.summary()),
        Health::NotConfigured => "no highstate has run in it",
        Health::Offline => &why_offline(it),
        Health::NotConnected => "its minion is not connected to a master, so no job reaches it",
        Health::MinionDown => &match obstacle(it) {
            Some(obstacle) => format!("its minion takes no jobs: {}", obstacle.cause()),
            None if lacks_salt(it) => "Salt is not installed in it, or has never started".into(),
            None => "its minion is not running, so no job reaches it".into(),
        },
        Health::KeyLost => "a master does not accept its key, so no job reaches it",
        Health::CutOff if it.is_suspended => {
            "its owner is suspended or no longer admitted, so it will lapse"
        }
        Health::CutOff if it.credential.key_id().is_some() => {
            "the service key that it joined with was revoked, so it will lapse"
        }
        Health::CutOff => "its owner's login was revoked, so it will lapse",
        _ if !it.vm.has_agent => "it has no agent to report on it",
        _ if it.report.is_some() => "its agent does not tell whether its minion is connected",
        _ => "its agent has sent no report yet",
    };
    Some(reason.to_owned())
}

/// Going offline does not erase a failed highstate.
fn why_offline(it: &VmHealth) -> String {
    let why = match it.report.as_ref().is_some_and(|report| report.halted) {
        true => "it is halted",
        false => "it has not been seen for over two renewals",
    };
    match it.highstate().filter(|last| !last.has_passed()) {
        Some(last) => format!("{why}, and its last highstate {}", last.summary()),
        None => why.to_owned(),
    }
}

fn next_step(it: &VmHealth, relation: Relation, place: &str) -> Option<String> {
    let id = &it.vm.id;
    let run = match relation {
        Relation::Owner => "run",
        _ => "its owner can run",
    };
    let join = match it.credential {
        Credential::Login(_) => format!("{run} {JOIN}{place}"),
        Credential::Key(_) | Credential::None => "have the VM join again".to_owned(),
    };
    let bring_back = match relation {
        Relation::Operator => format!("run `devvm-server vm restore {id}`"),
        Relation::Lead => format!("restore it in the fleet page, or {join}"),
        Relation::Owner | Relation::Viewer => join.clone(),
    };
    let remove = match relation {
        Relation::Operator => format!("run `devvm-server vm remove {id}`"),
        Relation::Owner | Relation::Lead => format!("run `devvm destroy {id}`"),
        Relation::Viewer => format!("{run} `devvm destroy {id}`"),
    };
    let free_the_id = match relation {
        Relation::Operator => format!("run `salt-key -d {id}`"),
        _ => format!("ask the master's operator to run `salt-key -d {id}`"),
    };

    Some(match (it.cause, it.health) {
        (Some(Cause::RemovedByOperator), _) => {
            format!("to enrol its machine under a new id, {join}")
        }
        _ if it.vm.state == VmState::Removed => return None,
        (_, Health::CutOff) if it.credential.key_id().is_some() && !it.is_suspended => {
            format!("run `devvm-agent join` in it with a current key; if it is to go, {remove}")
        }
        (Some(Cause::Revoked), _) => {
            format!(
                "to keep it, {run} `devvm login` and then {JOIN}{place}; if it is to go, {remove}"
            )
        }
        (_, Health::CutOff) => {
            format!("to keep it, {run} `devvm login`{place}; if it is to go, {remove}")
        }
        (Some(Cause::Banned), _) => format!("to lift the ban, {free_the_id}; then {bring_back}"),
        (Some(Cause::KeyReplaced), _) => format!("{free_the_id}; then {bring_back}"),
        (Some(_), _) => format!("to bring it back, {bring_back}; if it is gone, {remove}"),
        (None, Health::KeyLost) => bring_back,
        (None, Health::MinionDown) => match obstacle(it) {
            Some(obstacle) => obstacle.next_step().to_owned(),
            None if lacks_salt(it) => format!("install salt-minion in it, then {join}"),
            None => format!(
                "to start it, {join}; `journalctl -u salt-minion` in the VM says why it stopped"
            ),
        },
        (None, Health::NotConnected) => {
            format!("to see why, {run} `sudo devvm-agent status` in the VM")
        }
        (None, Health::HighstateFailed | Health::NotConfigured) => highstate_step(it, relation),
        (None, Health::Unknown) if it.vm.has_agent => format!("to have it report, {join}"),
        (None, _) => return None,
    })
}

/// A report never says why a state failed, since that may be secret.
fn highstate_step(it: &VmHealth, relation: Relation) -> String {
    let id = &it.vm.id;
    let (aim, function) = match it.highstate().map(|last| last.outcome.next_step()) {
        None => ("to configure it", "state.apply"),
        Some(NextStep::Run { aim, function }) => (aim, function),
        Some(NextStep::Other(step)) => return step.to_owned(),
    };
    let command = report::owners_command(function, id, it.vm.machine_id.is_some());
    match relation {
        Relation::Operator => format!("{aim}, run `salt {id} {function}`"),
        Relation::Owner => format!("{aim}, run {command}"),
        _ => format!("{aim}, its owner can run {command}"),
    }
}

fn obstacle(it: &VmHealth) -> Option<Obstacle> {
    it.report.as_ref()?.obstacle
}

fn lacks_salt(it: &VmHealth) -> bool {
    (it.report.as_ref()).is_some_and(|report| report.salt_version.is_none())
}
