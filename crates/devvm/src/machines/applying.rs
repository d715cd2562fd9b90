//! Applying states to a machine that has joined, and asking it why its last run has failed.

use devvm_local::{Failure, Result};
use devvm_protocol::apply::ApplyRequest;
use devvm_protocol::state_run::StateRun;

use crate::guest::{AgentSource, Guest};
use crate::state::{Home, MachineRecord, Project, RunFolder};
use crate::states::{Progress, Snapshot, interrupt};
use crate::tools::{Location, Locator, Machine};

/// In the machine's `RunFolder`: the digests of the developer's files that its guest has.
const SENT: &str = "sent.json";

/// Fails if the machine is not running. For one that only a call could tell of, the call says so.
pub fn check_is_running(record: &MachineRecord) -> Result<()> {
    running(record).map(drop)
}

/// Gives `request` the overlay that was sent.
pub fn apply(
    home: &Home,
    record: &MachineRecord,
    request: &mut ApplyRequest,
    own_states: Option<&Snapshot>,
    mut progress: Progress,
) -> Result<StateRun> {
    let guest = Guest::of_record(home, record, running(record)?);
    let agents = AgentSource {
        home,
        project: &Project::of_record(record),
        path: None,
    };
    let folder = RunFolder::of(home, record.id());
    request.machine = Some(record.id());
    // If the guest has other files than this host thinks, it is sent all of them.
    for sent in [folder.load(SENT), None] {
        request.overlay = own_states.map(|snapshot| snapshot.update(sent.as_ref()));
        let work = || guest.apply(&agents, request, &mut |said| progress.show(said));
        let answer = interrupt::during(record, work);
        if let Some(run) = answer.map_err(|failure| or_halted(record, failure))? {
            if let Some(Err(failure)) = own_states.map(|it| folder.save(SENT, &it.digests)) {
                failure.warn();
            }
            return Ok(run);
        }
    }
    Err(Failure::new("the guest does not take your states"))
}

/// `None` if the last run has passed.
pub fn last_failures(home: &Home, record: &MachineRecord) -> Result<Option<StateRun>> {
    Guest::of_record(home, record, running(record)?).last_failures()
}

fn running(record: &MachineRecord) -> Result<Box<dyn Machine>> {
    let machine = locate(record)?;
    if !machine.is_known_to_be_off() {
        return Ok(machine);
    }
    // Vagrant's index is only a cache.
    machine.refresh()?;
    Some(locate(record)?)
        .filter(|it| !it.is_known_to_be_off())
        .ok_or_else(|| halted(record))
}

fn locate(record: &MachineRecord) -> Result<Box<dyn Machine>> {
    match Locator::default().locate(record) {
        Location::Found(machine) => Ok(machine),
        Location::Gone => Err(Failure::new("it no longer exists").hint("run `devvm prune`")),
        Location::Unknown(why) => Err(Failure::new("devvm cannot find it")
            .cause(why)
            .hint("run `vagrant up` in its project, or `sudo salt-call state.apply` in the VM")),
    }
}

/// A failed call through Vagrant has brought its index up to date.
fn or_halted(record: &MachineRecord, failure: Failure) -> Failure {
    match locate(record).is_ok_and(|machine| machine.is_known_to_be_off()) {
        true => halted(record),
        false => failure,
    }
}

fn halted(record: &MachineRecord) -> Failure {
    let name = record.short_name();
    Failure::new(format_args!("{name} is not running")).hint(match record.attached {
        Some(_) => "start it".to_owned(),
        None => format!("run `vagrant up {name}`"),
    })
}
