//! The half of a join that changes the guest, and its undoing.

use devvm_connect::master_ports;
use devvm_local::{Failure, Result, file, terminal};

use crate::guest::Guest;
use crate::identity::{Enrolled, NextStep};
use crate::state::State;
use crate::webhook::WebhookCall;
use crate::{hostname, minion_files, minion_service, proof, sign_in, units};

/// Takes the steps that are left, and stores its progress after each. Returns whether it ran `test.ping`.
///
/// A join by the webhook brings a `call`, since its key is not accepted yet.
pub fn finish(guest: &Guest, state: &mut State, call: Option<&WebhookCall>) -> Result<bool> {
    let enrolled = state.require_enrolled()?.clone();
    let mut next_step = enrolled.next_step;
    if minion_files::first_stale(guest, &enrolled)?.is_some() {
        next_step = set_next_step(guest, state, NextStep::Restart)?;
        minion_files::write(guest, &enrolled)?;
    }
    let accepted_without_salt = || {
        let Enrolled { identity, master, .. } = &enrolled;
        let signs_in = || match sign_in::attempt(master, &identity.id, identity.key.public())? {
            true => Ok(()),
            false => Err(Failure::new("the master has the key, and has not accepted it")),
        };
        call.map_or(Ok(()), |call| master_ports::reach(master).and_then(|_| call.until(signs_in)))
    };
    if !guest.is_live() {
        return accepted_without_salt().map(|()| false);
    }
    if let Err(failure) = hostname::set(&enrolled.identity.id) {
        // Salt goes by the id in its settings, so a container that may not be renamed still works.
        failure.warn();
    }
    units::install(enrolled.lease_seconds)?;
    if next_step == NextStep::Nothing {
        return Ok(false);
    }
    if let Some(lease) = enrolled.lease_seconds.filter(|_| !minion_service::has_systemd()) {
        units::tell_what_to_schedule(lease);
    }

    let Some(salt_call) = proof::salt_call() else {
        accepted_without_salt()?;
        terminal::note(
            "Salt is not installed yet. The minion will be accepted when it first starts.",
        );
        if let Err(failure) = master_ports::reach(&enrolled.master) {
            failure.warn();
        }
        return set_next_step(guest, state, NextStep::Nothing).map(|_| false);
    };
    if next_step == NextStep::Restart {
        if !terminal::step("Restarting the minion", minion_service::restart)? {
            Failure::new("this guest has no salt-minion service")
                .hint("restart the minion yourself")
                .warn();
        }
        set_next_step(guest, state, NextStep::Proof)?;
    }
    terminal::step("Proving it with test.ping", || {
        master_ports::reach(&enrolled.master)?;
        let ping = || proof::ping(&salt_call);
        call.map_or_else(ping, |call| call.until(ping))
    })?;
    set_next_step(guest, state, NextStep::Nothing).map(|_| true)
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

pub fn set_next_step(guest: &Guest, state: &mut State, next_step: NextStep) -> Result<NextStep> {
    if let Some(enrolled) =
        state.enrolled.as_mut().filter(|enrolled| enrolled.next_step != next_step)
    {
        if enrolled.next_step == NextStep::Restart {
            enrolled.superseded.clear();
        }
        enrolled.next_step = next_step;
        state.write(guest)?;
    }
    Ok(next_step)
}
