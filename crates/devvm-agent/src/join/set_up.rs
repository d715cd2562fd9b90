//! What a join or a renewal changes in the guest.

use std::fs::File;

use devvm_client::master;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::apply::{Event, Joined};
use devvm_protocol::state_run::StateRun;

use super::options::JoinOptions;
use super::proof::{Action, action_for_proven, restart, restart_and_prove};
use crate::identity::{Enrolled, IdentityFile, JoinedBy, NextStep};
use crate::minion::{
    Jobs, Minion, SaltCall, bootstrap, daemon, files, precedence, service, sign_in,
};
use crate::report::hooks;
use crate::states::{self, Applier, SaltProcess};
use crate::system::{Guest, hostname, systemd, units};

/// How the minion stands after a join.
#[derive(Default)]
pub struct MinionStatus {
    pub pinged: bool,
    /// Whether the minion's daemon is connected. Absent where there is no minion to look at.
    pub connected: Option<bool>,
    /// Present if the join has run the highstate.
    pub run: Option<StateRun>,
}

/// Takes the steps that are left, and stores its progress after each.
pub fn finish_join(
    guest: &Guest,
    stored: &mut IdentityFile,
    join: &JoinOptions,
    lock: File,
) -> Result<MinionStatus> {
    let mut was_proven = stored.require_enrolled()?.next_step == NextStep::Nothing;
    stored.set_choices(guest, &join.choices)?;
    let enrolled = write_files(guest, stored)?;
    if !guest.is_live() {
        if let Some(call) = join.webhook {
            call.until_accepted_without_salt(&enrolled)?;
        }
        drop(lock);
        let run = run_highstate(guest, stored, join, None, None)?;
        return Ok(MinionStatus {
            run,
            ..MinionStatus::default()
        });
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
        units::install(enrolled.joined_by.lease_seconds())?;
        service::unmask()
    };
    let is_changed = enrolled.next_step != NextStep::Nothing;
    if let JoinedBy::Server { lease_seconds } = enrolled.joined_by
        && is_changed
        && !systemd::has_systemd()
    {
        units::tell_what_to_schedule(lease_seconds);
    }

    let salt_call = match SaltCall::find() {
        Some(salt_call) => salt_call,
        None => {
            set_up_units()?;
            if !was_proven {
                prepare_for_salt(&enrolled, join)?;
            }
            if join.highstate.is_none() {
                stored.set_next_step(guest, NextStep::Nothing)?;
                return Ok(MinionStatus::default());
            }
            was_proven = false;
            stored.set_next_step(guest, NextStep::Restart)?;
            bootstrap::install(guest, stored, &enrolled)?
        }
    };
    let minion = Minion::prepare_beside(guest, &enrolled, salt_call, set_up_units)?;
    minion.version_warning().inspect(Failure::warn);
    let action = if was_proven {
        action_for_proven(&minion, &enrolled, join)
    } else {
        Action::RestartAndProof
    };
    let mut signed_in = None;
    match action {
        Action::Nothing => {}
        Action::Restart => restart(&minion)?,
        Action::RestartAndProof => {
            let is_new = enrolled.next_step == NextStep::Restart;
            signed_in = restart_and_prove(guest, &minion, join, is_new)?;
        }
    }
    let pinged = action == Action::RestartAndProof;
    stored.set_next_step(guest, NextStep::Nothing)?;
    let connected = minion.is_connected();

    // Those states may restart the minion, and `guard` needs the lock to mend its files first.
    drop(lock);
    if (connected && pinged && minion.has_begun_states()) || join.wait_for_states {
        // That run may change the grains and the pillar that this process has read.
        signed_in = None;
        Jobs::StateRuns.wait(guest)?;
    }
    Ok(MinionStatus {
        pinged,
        connected: Some(connected),
        run: run_highstate(guest, stored, join, Some(&minion), signed_in)?,
    })
}

/// What the host is told of the join.
pub fn joined(
    guest: &Guest,
    stored: &IdentityFile,
    join: &JoinOptions,
    connected: Option<bool>,
) -> Result<Joined> {
    Ok(Joined {
        id: stored.require_enrolled()?.identity.id.clone(),
        confirmed: join.is_confirmed,
        connected,
        ssh_host_keys: guest.ssh_host_keys(),
    })
}

/// Does nothing unless the join asks for it.
fn run_highstate(
    guest: &Guest,
    stored: &IdentityFile,
    join: &JoinOptions,
    minion: Option<&Minion>,
    signed_in: Option<SaltProcess>,
) -> Result<Option<StateRun>> {
    let Some(request) = &join.highstate else {
        return Ok(None);
    };
    let connected = minion.map(Minion::is_connected);
    states::tell_host(&Event::Joined(joined(guest, stored, join, connected)?))?;
    let applier = Applier {
        guest,
        stored,
        request,
        minion,
    };
    applier.apply(signed_in).context("cannot run the highstate")
}

/// Follows a change of master. The hostname, and a minion that somebody has stopped, are left.
pub fn finish_renewal(guest: &Guest, stored: &mut IdentityFile) -> Result<()> {
    let enrolled = write_files(guest, stored)?;
    if !guest.is_live() {
        return Ok(());
    }
    units::install(enrolled.joined_by.lease_seconds())?;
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
        if (Jobs::StateRuns.our_caller(guest)).is_some_and(|job| job.is_the_daemons()) {
            terminal::note("A restart would end the state run, so the next renewal makes it.");
            return stored.set_next_step(guest, NextStep::Restart);
        }
        let is_running = minion.is_running() || (is_misled && daemon::runs_under_any_id(guest));
        if let Some(service) = minion.service.filter(|_| is_running) {
            minion.sign_in_first();
            minion.restart(service)?;
        }
        stored.set_next_step(guest, NextStep::Proof)?;
    }
    if is_changed {
        minion.prove(|| minion.ping())?;
    }
    stored.set_next_step(guest, NextStep::Nothing)
}

pub fn write_files(guest: &Guest, stored: &mut IdentityFile) -> Result<Enrolled> {
    let enrolled = stored.require_enrolled()?.clone();
    if files::first_stale(guest, &enrolled)?.is_some() {
        stored.set_next_step(guest, NextStep::Restart)?;
        files::write(guest, &enrolled)?;
    }
    if hooks::are_stale(guest)? {
        stored.set_next_step(guest, NextStep::Restart)?;
    }
    hooks::install(guest, &enrolled)?;
    stored.require_enrolled().cloned()
}

fn prepare_for_salt(enrolled: &Enrolled, join: &JoinOptions) -> Result<()> {
    match join.webhook {
        Some(call) => call.until_accepted_without_salt(enrolled)?,
        None if enrolled.uses_zeromq() => sign_in::before_the_minion(enrolled),
        None => {}
    }
    if join.highstate.is_none() {
        terminal::note(
            "Salt is not installed yet. The minion will be accepted when it first starts.",
        );
    }
    if let Err(failure) = master::reach(&enrolled.master) {
        failure.warn();
    }
    Ok(())
}
