//! Why a VM is not well, and what the one who asks can do about it. Lists, doctors and the page all
//! show these words.

use devvm_protocol::VmId;
use devvm_protocol::health::{Health, ListedVm};
use devvm_protocol::message::{BANNED, VmState};
use devvm_protocol::people::Role;
use devvm_protocol::report::{Highstate, HighstateOutcome};

use super::service::Fleet;
use crate::identity::{Developer, Validity, Visitor};
use crate::model::{Cause, Credential, Result};
use crate::store::{HealthRule, PAGE, Reader, Scope, VmHealth};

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

impl Fleet {
    pub(super) async fn health_rule(
        &self,
        reader: &mut Reader,
        scope: &Scope,
    ) -> Result<HealthRule> {
        let invalid = Validity::all_invalid(reader, scope, &self.policy.settings()).await?;
        let suspended = invalid.iter().filter(|(_, it)| it.suspension().is_some());
        Ok(HealthRule {
            suspended: suspended
                .filter_map(|(it, _)| it.login_id().cloned())
                .collect(),
            cut_off: invalid.into_iter().map(|(it, _)| it).collect(),
        })
    }

    /// The VMs among `ids` that have a record.
    pub(super) async fn health_of(
        &self,
        reader: &mut Reader,
        ids: &[VmId],
    ) -> Result<Vec<VmHealth>> {
        let mut found = Vec::new();
        for page in ids.chunks(PAGE) {
            let scope = Scope::These(page.to_vec());
            let rule = self.health_rule(reader, &scope).await?;
            found.extend(reader.health_of(&scope, &rule).await?);
        }
        Ok(found)
    }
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
        let next_step = next_step(&vm_health, self.relation_to(&vm_health));
        ListedVm {
            vm: vm_health.vm,
            health: vm_health.health,
            reason,
            next_step,
            report: vm_health.report,
        }
    }

    pub fn diagnose_all(self, vms: Vec<VmHealth>) -> Vec<ListedVm> {
        vms.into_iter().map(|it| self.diagnose(it)).collect()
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

fn reason(it: &VmHealth) -> Option<String> {
    if it.vm.is_banned() {
        return Some(format!("it is {BANNED}"));
    }
    if let Some(cause) = &it.vm.cause {
        return Some(format!("it is {}: {cause}", it.vm.state));
    }
    let reason = match it.health {
        Health::Ok => return None,
        Health::HighstateFailed => &format!("its last highstate {}", highstate(it)?.summary()),
        Health::MinionDown if lacks_salt(it) => "Salt is not installed in it, or has never started",
        Health::MinionDown => "its minion is not running, so no job reaches it",
        Health::KeyLost => "a master does not accept its key, so no job reaches it",
        Health::CutOff if it.is_suspended => {
            "its owner is suspended or no longer admitted, so it will lapse"
        }
        Health::CutOff if it.credential.key_id().is_some() => {
            "the service key that it joined with was revoked, so it will lapse"
        }
        Health::CutOff => "its owner's login was revoked, so it will lapse",
        _ if it.vm.has_agent => "its agent has sent no report yet",
        _ => "it has no agent to report on it",
    };
    Some(reason.to_owned())
}

fn next_step(it: &VmHealth, relation: Relation) -> Option<String> {
    let id = &it.vm.id;
    let run = match relation {
        Relation::Owner => "run",
        _ => "its owner can run",
    };
    let join = match it.credential {
        Credential::Login(_) => format!("{run} {JOIN}"),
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
        (_, Health::CutOff) if it.credential.key_id().is_some() => {
            format!("run `devvm-agent join` in it with a current key; if it is to go, {remove}")
        }
        (Some(Cause::Revoked), _) => {
            format!("to keep it, {run} `devvm login` and then {JOIN}; if it is to go, {remove}")
        }
        (_, Health::CutOff) => format!("to keep it, {run} `devvm login`; if it is to go, {remove}"),
        (Some(Cause::Banned), _) => format!("to lift the ban, {free_the_id}; then {bring_back}"),
        (Some(Cause::KeyReplaced), _) => format!("{free_the_id}; then {bring_back}"),
        (Some(_), _) => format!("to bring it back, {bring_back}; if it is gone, {remove}"),
        (None, Health::KeyLost) => bring_back,
        (None, Health::MinionDown) if lacks_salt(it) => {
            format!("install salt-minion in it, then {join}")
        }
        (None, Health::MinionDown) => {
            format!(
                "to start it, {join}; `journalctl -u salt-minion` in the VM says why it stopped"
            )
        }
        (None, Health::HighstateFailed) => how_to_see_why(it, relation),
        (None, Health::Unknown) if it.vm.has_agent => format!("to have it report, {join}"),
        (None, _) => return None,
    })
}

/// A report never says why a state failed, since that may be secret.
fn how_to_see_why(it: &VmHealth, relation: Relation) -> String {
    let id = &it.vm.id;
    let outcome = highstate(it).map(|last| last.outcome);
    let function = match outcome {
        Some(HighstateOutcome::PillarFailed) => {
            return "the master's log says what is wrong with the pillar".to_owned();
        }
        Some(HighstateOutcome::NoStates) => "state.show_top",
        _ => "state.apply",
    };
    match relation {
        Relation::Operator => format!("to see why, run `salt {id} {function}`"),
        Relation::Owner => format!("to see why, run `sudo salt-call {function}` in the VM"),
        _ => format!("to see why, its owner can run `sudo salt-call {function}` in the VM"),
    }
}

fn highstate(it: &VmHealth) -> Option<&Highstate> {
    it.report.as_ref()?.highstate.as_ref()
}

fn lacks_salt(it: &VmHealth) -> bool {
    (it.report.as_ref()).is_some_and(|report| report.salt_version.is_none())
}
