//! A developer's VMs, from three views: the servers' records, this host's, and their tools'.

use std::collections::HashSet;

use devvm_client::Client;
use devvm_local::{Failure, Result};
use devvm_protocol::health::{Health, ListedVm, VmList};
use devvm_protocol::message::VmState;
use devvm_protocol::report::Report;
use devvm_protocol::{Digest, GroupName, Label, VmId};
use jiff::Timestamp;
use serde::Serialize;

use super::removal_queue;
use crate::login::{CallError, Session};
use crate::state::{Home, Login, MachineRecord};
use crate::tools::{Location, Locator};

pub struct Inventory {
    pub rows: Vec<Row>,
    /// The groups whose rows are only what this host knows, and why.
    pub unanswered: Vec<(GroupName, CallError)>,
    /// The logins whose servers have answered.
    pub answered: Vec<Login>,
}

#[derive(Serialize)]
pub struct Row {
    /// Absent if the server is away and this host never learnt the id.
    pub id: Option<VmId>,
    pub group: GroupName,
    /// Unknown if the server is away.
    pub state: VmState,
    pub owner: Label,
    pub verified: bool,
    /// What the computer of the VM's login calls itself.
    pub computer: Option<Label>,
    pub project: Option<String>,
    /// Absent unless this host attached the machine.
    pub target: Option<String>,
    pub name: Option<Label>,
    pub machine_id: Option<Digest>,
    pub created_at: Timestamp,
    pub seen_at: Option<Timestamp>,
    pub cause: Option<String>,
    #[serde(skip)]
    pub is_banned: bool,
    pub health: Health,
    pub health_since: Option<Timestamp>,
    pub reason: Option<String>,
    pub next_step: Option<String>,
    pub report: Option<Report>,
    pub server: String,
    /// By a webhook, no server knows the VM, and the row comes from this host's record alone.
    pub by_webhook: bool,
    pub presence: Presence,
    /// Why the machine's presence cannot be told.
    pub doubt: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Presence {
    Here,
    /// On no machine that this host has a record of.
    Elsewhere,
    Gone,
    WaitingForRemoval,
    CannotTell,
}

impl Inventory {
    pub fn take(home: &Home) -> Result<Self> {
        let logins = Login::all(home, None, None)?;
        // The records are read before the servers are asked. Otherwise a machine that came up in
        // between would seem to have no VM.
        let live = MachineRecord::all(home)?;
        let destroyed = MachineRecord::destroyed(home)?;
        let answers: Vec<_> = std::thread::scope(|threads| {
            let running: Vec<_> = logins
                .iter()
                .map(|login| threads.spawn(move || fetch(home, login)))
                .collect();
            running
                .into_iter()
                .map(|thread| thread.join().expect("it does not panic"))
                .collect()
        });

        let mut rows = Vec::new();
        let mut unanswered = Vec::new();
        let mut answered = Vec::new();
        for (login, answer) in logins.iter().zip(answers) {
            match answer {
                Ok(answer) => {
                    let vms = with_removed(answer, &live);
                    rows.extend(vms.into_iter().map(|vm| Row::from_server(vm, login)));
                    answered.push(login.clone());
                    removal_queue::flush_backed_off(home, login);
                }
                Err(error) => unanswered.push((login.membership.group.clone(), error)),
            }
        }

        let mut presences = presences(&live).into_iter();
        let mut without_login = HashSet::new();
        let marked = live
            .iter()
            .map(|record| (record, false))
            .chain(destroyed.iter().map(|record| (record, true)));
        for (record, is_destroyed) in marked {
            let presence = presences.next();
            let known = rows
                .iter()
                .position(|row| row.machine_id == Some(record.id()));
            let is_settled = answered.iter().any(|login| record.belongs_with(login));
            let row = match known {
                Some(at) => &mut rows[at],
                None if is_destroyed || (record.ticketed && !is_settled) => {
                    rows.push_mut(Row::from_host(record))
                }
                None => continue,
            };
            row.target = record.attached.as_ref().map(|it| it.target.to_string());
            (row.presence, row.doubt) = presence.unwrap_or((Presence::WaitingForRemoval, None));
            if !is_destroyed && row.id != record.vm {
                record.update(home, |record| record.vm.clone_from(&row.id))?;
            }
            if !is_destroyed
                && !row.by_webhook
                && !logins.iter().any(|login| record.belongs_with(login))
            {
                without_login.insert((&record.group, record.endpoint.address.name()));
            }
        }
        unanswered.extend(without_login.into_iter().map(|(group, server)| {
            let failure = Failure::new(format_args!(
                "you are not logged in to group {group} of {server}"
            ));
            let failure = failure.hint("run `devvm login`; your VMs will still be yours");
            (group.clone(), CallError::Unavailable(failure))
        }));
        Ok(Self {
            rows,
            unanswered,
            answered,
        })
    }
}

/// Each record's presence, and why that cannot be told. Attached machines are asked side by side,
/// since each may take seconds.
fn presences(live: &[MachineRecord]) -> Vec<(Presence, Option<&'static str>)> {
    let presence = |location| match location {
        Location::Found(machine) if machine.is_known_to_exist() => (Presence::Here, None),
        Location::Found(_) => (Presence::CannotTell, Some("it does not answer")),
        Location::Gone => (Presence::Gone, None),
        Location::Unknown(why) => (Presence::CannotTell, Some(why)),
    };
    let locator = Locator::default();
    std::thread::scope(|threads| {
        let ask = |record: &MachineRecord| {
            let attachment = record.attached.clone()?;
            Some(threads.spawn(move || presence(attachment.locate())))
        };
        let asked: Vec<_> = live.iter().map(ask).collect();
        (live.iter().zip(asked))
            .map(|(record, thread)| match thread {
                Some(thread) => thread.join().expect("it does not panic"),
                None => presence(locator.locate(record)),
            })
            .collect()
    })
}

fn fetch(home: &Home, login: &Login) -> Result<VmList, CallError> {
    let session = Session::open(login.clone(), Client::SHORT_TIMEOUT);
    let mut session = session.map_err(CallError::Unavailable)?;
    session.claim_machines(home)?;
    let vms = session.client.vms(&session.token)?;
    session.follow_server(home)?;
    Ok(vms)
}

/// A removed VM is of interest only while this host has its machine, with no other VM.
fn with_removed(answer: VmList, live: &[MachineRecord]) -> Vec<ListedVm> {
    let mut vms = answer.vms;
    for removed in answer.removed.into_iter().rev() {
        let machine = removed.vm.machine_id;
        let is_here = (live.iter()).any(|record| record.ticketed && Some(record.id()) == machine);
        if is_here && vms.iter().all(|it| it.vm.machine_id != machine) {
            vms.push(removed);
        }
    }
    vms
}

impl Row {
    /// The machine's project, or else what was attached.
    pub fn place(&self) -> Option<&String> {
        self.target.as_ref().or(self.project.as_ref())
    }

    pub fn from_server(listed: ListedVm, login: &Login) -> Self {
        let vm = listed.vm;
        Self {
            is_banned: vm.is_banned(),
            health: listed.health,
            health_since: listed.health_since,
            reason: listed.reason,
            next_step: listed.next_step,
            report: listed.report,
            id: Some(vm.id),
            group: vm.group,
            state: vm.state,
            owner: vm.owner,
            verified: vm.verified,
            computer: vm.computer,
            project: vm.project.map(|label| label.to_string()),
            target: None,
            name: vm.name,
            machine_id: vm.machine_id,
            created_at: vm.created_at,
            seen_at: vm.seen_at,
            cause: vm.cause,
            server: login.endpoint.address.to_string(),
            by_webhook: false,
            presence: Presence::Elsewhere,
            doubt: None,
        }
    }

    fn from_host(record: &MachineRecord) -> Self {
        Self {
            id: record.vm.clone(),
            group: record.group.clone(),
            state: VmState::Unknown,
            owner: record.owner.clone(),
            verified: false,
            computer: None,
            project: record
                .project
                .as_ref()
                .map(|path| devvm_local::path::plain(path).display().to_string()),
            target: None,
            name: record.name.clone(),
            machine_id: Some(record.id()),
            created_at: record.created_at,
            seen_at: None,
            cause: None,
            is_banned: false,
            health: Health::Unknown,
            health_since: None,
            reason: None,
            next_step: None,
            report: None,
            server: record.endpoint.address.to_string(),
            by_webhook: record.joined_by.is_webhook(),
            presence: Presence::CannotTell,
            doubt: None,
        }
    }
}

impl Presence {
    pub fn words(self) -> &'static str {
        match self {
            Self::Here => "here",
            Self::Elsewhere => "elsewhere",
            Self::Gone => "gone",
            Self::WaitingForRemoval => "waiting for removal",
            Self::CannotTell => "cannot tell",
        }
    }
}
