//! Restarting the minion in a join, and proving that the master accepts it.

use devvm_client::master;
use devvm_local::{Failure, Result, terminal};

use super::options::JoinOptions;
use crate::identity::{Enrolled, NextStep};
use crate::minion::{Minion, daemon};
use crate::states::SaltProcess;
use crate::system::Guest;

/// What a join has to do to the minion.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Nothing,
    Restart,
    RestartAndProof,
}

/// What to do to a minion that has worked with these files. Out of reach of the server or the
/// master, the VM still comes up, and its minion is left to connect when it can.
pub fn action_for_proven(minion: &Minion, enrolled: &Enrolled, join: &JoinOptions) -> Action {
    let is_changed = enrolled.next_step != NextStep::Nothing || minion.has_new_grains;
    let must_restart = join.must_restart || is_changed;
    if !must_restart && minion.is_connected() {
        return Action::Nothing;
    }
    let is_in_reach = join.is_confirmed
        && (master::reach(&enrolled.master))
            .inspect_err(Failure::warn)
            .is_ok();
    if is_in_reach && (must_restart || !minion.connects_soon()) {
        Action::RestartAndProof
    } else if !is_in_reach && (must_restart || !minion.is_running()) {
        Action::Restart
    } else {
        Action::Nothing
    }
}

/// An id's first sign-in must be alone: see `sign_in::before_the_minion`. A webhook accepts the key
/// at a moment that nobody knows, so there the daemon stays down until the proof has signed in.
///
/// If the highstate follows, its own sign-in is the proof, and this returns its process.
pub fn restart_and_prove(
    guest: &Guest,
    minion: &Minion,
    join: &JoinOptions,
    is_new: bool,
) -> Result<Option<SaltProcess>> {
    let mut signed_in = None;
    if let Some(call) = join.webhook {
        minion.stop()?;
        let proof = minion.prove(|| call.until(|| minion.ping()));
        restart(minion).and(proof)?;
    } else {
        if is_new {
            minion.sign_in_first();
        }
        restart(minion)?;
        minion.prove(|| {
            let Some(request) = &join.highstate else {
                return minion.ping();
            };
            let salt = SaltProcess::sign_in(guest, Some(minion), request);
            // A ping gives up where Salt would not, and so tells more of the cause.
            let salt = salt.or_else(|failure| minion.ping().and(Err(failure)))?;
            minion.set_schedules_states(salt.starts_states);
            signed_in = Some(salt);
            Ok(())
        })?;
    }
    if minion.service.is_some() {
        terminal::step("Waiting for the minion to connect", || {
            minion.wait_until_connected()
        })?;
    }
    Ok(signed_in)
}

pub fn restart(minion: &Minion) -> Result<()> {
    let Some(service) = minion.service else {
        let failure = match daemon::is_the_containers_command() {
            true => {
                Failure::new("the minion is this container's command, so devvm cannot restart it")
                    .hint("restart the container, and the minion comes up with its new settings")
            }
            false => Failure::new("this guest has no salt-minion service")
                .hint("restart the minion yourself"),
        };
        failure.warn();
        return Ok(());
    };
    service.enable()?;
    minion.restart(service)
}
