//! The half of a join that changes the guest, and its undoing.

use std::path::Path;

use devvm_local::{Failure, Result, file, master_ports, terminal};

use crate::guest::Guest;
use crate::identity::{Owed, State};
use crate::{hostname, minion_files, minion_service, proof, units};

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Pinged,
    SaltIsMissing,
    NothingToProve,
}

/// Does what is owed to the minion, and notes each step. `prove` is given the path of `salt-call`.
pub fn finish(
    guest: &Guest,
    state: &mut State,
    prove: impl FnOnce(&Path) -> Result<()>,
) -> Result<Outcome> {
    let enrolled = state.require_enrolled()?.clone();
    let mut owed = enrolled.owed;
    if minion_files::first_stale(guest, &enrolled)?.is_some() {
        owed = owe(guest, state, Owed::Restart)?;
        minion_files::write(guest, &enrolled)?;
    }
    if !guest.is_live() {
        return Ok(Outcome::NothingToProve);
    }
    if let Err(failure) = hostname::set(&enrolled.identity.id) {
        // Salt goes by the id in its settings, so a container that may not be renamed still works.
        failure.warn();
    }
    units::install(enrolled.lease_seconds)?;
    if owed == Owed::Nothing {
        return Ok(Outcome::NothingToProve);
    }
    if let Some(lease) = enrolled.lease_seconds.filter(|_| !minion_service::has_systemd()) {
        units::tell_what_to_schedule(lease);
    }

    let Some(salt_call) = proof::salt_call() else {
        terminal::note(
            "Salt is not installed yet. The minion will be accepted when it first starts.",
        );
        if let Err(failure) = master_ports::reach(&enrolled.master) {
            failure.warn();
        }
        return owe(guest, state, Owed::Nothing).map(|_| Outcome::SaltIsMissing);
    };
    if owed == Owed::Restart {
        if !terminal::step("Restarting the minion", minion_service::restart)? {
            Failure::new("this guest has no salt-minion service")
                .hint("restart the minion yourself")
                .warn();
        }
        owe(guest, state, Owed::Proof)?;
    }
    terminal::step("Proving it with test.ping", || {
        master_ports::reach(&enrolled.master).and_then(|_| prove(&salt_call))
    })?;
    owe(guest, state, Owed::Nothing).map(|_| Outcome::Pinged)
}

/// Leaves nothing of the identity. Its own file goes last, so that a retry can finish the rest.
pub fn undo(guest: &Guest, state: &State) -> Result<()> {
    if let Some(enrolled) = &state.enrolled {
        if guest.is_live() {
            minion_service::stop()?;
            units::remove()?;
        }
        minion_files::remove(guest, enrolled)?;
        // What the minion has fetched may hold its pillar.
        file::remove_folder(&guest.path("var/cache/salt/minion"))?;
    }
    file::remove(&State::path(guest))
}

fn owe(guest: &Guest, state: &mut State, owed: Owed) -> Result<Owed> {
    if let Some(enrolled) = state.enrolled.as_mut().filter(|enrolled| enrolled.owed != owed) {
        if enrolled.owed == Owed::Restart {
            enrolled.superseded.clear();
        }
        enrolled.owed = owed;
        state.write(guest)?;
    }
    Ok(owed)
}
