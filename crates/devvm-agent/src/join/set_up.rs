//! What a join or a renewal changes in the guest, and its undoing.

use std::fs::File;

use devvm_client::master;
use devvm_local::{Failure, Result, file, terminal};
use devvm_protocol::MinionChoices;

use crate::identity::enrolled::{Enrolled, JoinedBy, NextStep};
use crate::identity::file::State;
use crate::identity::last_renewal::LastRenewal;
use crate::minion::installed::Minion;
use crate::minion::salt_call::SaltCall;
use crate::minion::service::{self, MinionService};
use crate::minion::{files, grains, precedence, sign_in};
use crate::report::recorder;
use crate::system::guest::Guest;
use crate::system::{hostname, units};
use crate::webhook::call::WebhookCall;

/// What a join knows that is not stored.
pub struct Join<'a> {
    /// Whether the server answered. If not, this guest may be off the VPN.
    pub is_confirmed: bool,
    pub keep_hostname: bool,
    pub choices: MinionChoices,
    /// Whether a daemon that seems connected may not be, as after a suspend.
    pub must_restart: bool,
    /// Whether states follow, which would fail during those that the minion began at boot.
    pub wait_for_states: bool,
    pub webhook: Option<&'a WebhookCall>,
}

#[derive(Default)]
pub struct Outcome {
    pub pinged: bool,
    /// Whether the minion's daemon is connected. Absent where there is no minion to look at.
    pub connected: Option<bool>,
}

/// What a join has to do to the minion.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    Restart,
    RestartAndProof,
}

/// Takes the steps that are left, and stores its progress after each.
pub fn finish_join(guest: &Guest, state: &mut State, join: &Join, lock: File) -> Result<Outcome> {
    let was_proven = state.require_enrolled()?.next_step == NextStep::Nothing;
    state.set_choices(guest, &join.choices)?;
    let enrolled = write_files(guest, state)?;
    if !guest.is_live() {
        get_accepted_without_salt(&enrolled, join.webhook)?;
        return Ok(Outcome::default());
    }
    let named = if join.keep_hostname {
        hostname::restore(guest, None)
    } else {
        hostname::set(guest, &enrolled.identity.id)
    };
    if let Err(failure) = named {
        // Salt goes by the id in its settings, so a container that may not be renamed still works.
        failure.warn();
    }
    let set_up_units = || {
        units::install(enrolled.joined_by)?;
        service::unmask()
    };
    let is_changed = enrolled.next_step != NextStep::Nothing;
    if let JoinedBy::Server { lease_seconds } = enrolled.joined_by
        && is_changed
        && !service::has_systemd()
    {
        units::tell_what_to_schedule(lease_seconds);
    }

    let Some(salt_call) = SaltCall::find() else {
        set_up_units()?;
        if !was_proven {
            prepare_for_salt(&enrolled, join.webhook)?;
        }
        state.set_next_step(guest, NextStep::Nothing)?;
        return Ok(Outcome::default());
    };
    let minion = Minion::prepare_beside(guest, &enrolled, salt_call, set_up_units)?;
    let need = if was_proven {
        need_of_proven(&minion, &enrolled, join)
    } else {
        Need::RestartAndProof
    };
    match need {
        Need::Nothing => {}
        Need::Restart => restart(&minion)?,
        Need::RestartAndProof => {
            let is_new = enrolled.next_step == NextStep::Restart;
            restart_and_prove(&minion, join.webhook, is_new)?;
        }
    }
    let pinged = need == Need::RestartAndProof;
    state.set_next_step(guest, NextStep::Nothing)?;
    let connected = minion.is_connected();

    // Those states may restart the minion, and `guard` needs the lock to mend its files first.
    drop(lock);
    if connected && (pinged || join.wait_for_states) {
        minion.wait_for_startup_states();
    }
    Ok(Outcome {
        pinged,
        connected: Some(connected),
    })
}

/// Follows a change of master. The hostname, and a minion that somebody has stopped, are left.
pub fn finish_renewal(guest: &Guest, state: &mut State) -> Result<()> {
    let enrolled = write_files(guest, state)?;
    if !guest.is_live() {
        return Ok(());
    }
    units::install(enrolled.joined_by)?;
    let is_changed = enrolled.next_step != NextStep::Nothing;
    let must_look = is_changed || precedence::needs_watching(guest, &enrolled);
    let Some(salt_call) = SaltCall::find().filter(|_| must_look) else {
        return Ok(());
    };
    let minion = Minion::prepare(guest, &enrolled, salt_call)?;
    if !is_changed && !minion.was_mended {
        return Ok(());
    }
    // Without `guard`, a state may have restarted the daemon with the settings that were wrong.
    let is_misled = minion.was_mended && !minion.is_connected();
    if enrolled.next_step == NextStep::Restart || is_misled {
        if let Some(service) = minion.service.filter(|service| service.is_running()) {
            minion.sign_in_first();
            terminal::step("Restarting the minion", || minion.restart(service))?;
        }
        state.set_next_step(guest, NextStep::Proof)?;
    }
    if is_changed {
        minion.prove(None)?;
    }
    state.set_next_step(guest, NextStep::Nothing)
}

fn write_files(guest: &Guest, state: &mut State) -> Result<Enrolled> {
    let enrolled = state.require_enrolled()?.clone();
    if files::first_stale(guest, &enrolled)?.is_some() {
        state.set_next_step(guest, NextStep::Restart)?;
        files::write(guest, &enrolled)?;
    }
    if recorder::is_stale(guest)? {
        state.set_next_step(guest, NextStep::Restart)?;
    }
    recorder::install(guest)?;
    state.require_enrolled().cloned()
}

/// For a minion that has worked with these files. Out of reach of the server or the master, the VM
/// still comes up, and its minion is left to connect when it can.
fn need_of_proven(minion: &Minion, enrolled: &Enrolled, join: &Join) -> Need {
    let is_changed = enrolled.next_step != NextStep::Nothing || minion.has_new_grains;
    let may_be_deaf = !enrolled.has_keepalive();
    let must_restart = join.must_restart || is_changed || may_be_deaf;
    if !must_restart && minion.is_connected() {
        return Need::Nothing;
    }
    let is_in_reach = join.is_confirmed
        && (master::reach(&enrolled.master))
            .inspect_err(Failure::warn)
            .is_ok();
    if is_in_reach && (must_restart || !minion.connects_soon()) {
        Need::RestartAndProof
    } else if !is_in_reach && (must_restart || !minion.is_running()) {
        Need::Restart
    } else {
        Need::Nothing
    }
}

/// An id's first sign-in must be alone: see `sign_in::be_first`. A webhook accepts the key at a moment
/// that nobody knows, so there the daemon stays down until the proof has signed in.
fn restart_and_prove(minion: &Minion, webhook: Option<&WebhookCall>, is_new: bool) -> Result<()> {
    if webhook.is_some() {
        minion.stop()?;
        let proof = minion.prove(webhook);
        restart(minion).and(proof)?;
    } else {
        if is_new {
            minion.sign_in_first();
        }
        restart(minion)?;
        minion.prove(None)?;
    }
    if minion.service.is_some() {
        terminal::step("Waiting for the minion to connect", || {
            minion.wait_until_connected()
        })?;
    }
    Ok(())
}

fn restart(minion: &Minion) -> Result<()> {
    let Some(service) = minion.service else {
        Failure::new("this guest has no salt-minion service")
            .hint("restart the minion yourself")
            .warn();
        return Ok(());
    };
    terminal::step("Restarting the minion", || {
        service.enable()?;
        minion.restart(service)
    })
}

fn prepare_for_salt(enrolled: &Enrolled, webhook: Option<&WebhookCall>) -> Result<()> {
    if webhook.is_none() && enrolled.uses_zeromq() {
        sign_in::be_first(enrolled);
    }
    get_accepted_without_salt(enrolled, webhook)?;
    terminal::note("Salt is not installed yet. The minion will be accepted when it first starts.");
    if let Err(failure) = master::reach(&enrolled.master) {
        failure.warn();
    }
    Ok(())
}

/// The webhook accepts only a key that the master has seen. With no minion to show it, the agent
/// does: Vagrant's `:salt` provisioner gives up unless the key is accepted once Salt is installed.
fn get_accepted_without_salt(enrolled: &Enrolled, webhook: Option<&WebhookCall>) -> Result<()> {
    let Some(call) = webhook else { return Ok(()) };
    let Enrolled {
        identity, master, ..
    } = enrolled;
    master::reach(master)?;
    call.until(|| {
        if sign_in::attempt(master, &identity.id, identity.key.public())? {
            return Ok(());
        }
        Err(Failure::new(
            "the master has the key, and has not accepted it",
        ))
    })
}

/// Leaves nothing of the identity. Its own file goes last, so that a retry can finish the rest.
pub fn undo(guest: &Guest, state: &State) -> Result<()> {
    if let Some(enrolled) = &state.enrolled {
        if guest.is_live() {
            // First, so that the minion's stop is not reported.
            units::remove()?;
            if let Some(service) = MinionService::find() {
                service.stop_for_good()?;
            }
            if let Err(failure) = hostname::restore(guest, Some("localhost")) {
                failure.warn();
            }
        }
        precedence::remove_include(guest)?;
        files::remove(guest, enrolled)?;
        grains::remove(guest)?;
        recorder::remove(guest)?;
        // What the minion has fetched may hold its pillar.
        file::remove_folder(&guest.path("var/cache/salt/minion"))?;
    }
    LastRenewal::forget(guest)?;
    file::remove(&guest.reports_lock_path())?;
    file::remove(&State::path(guest))
}
