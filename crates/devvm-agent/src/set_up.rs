//! The half of a join that changes the guest, and its undoing.

use devvm_connect::master_ports;
use devvm_local::{Failure, Result, file, terminal};

use crate::guest::Guest;
use crate::identity::{Enrolled, JoinedBy, NextStep};
use crate::state::State;
use crate::webhook::WebhookCall;
use crate::{hostname, minion_files, minion_service, proof, sign_in, units};

/// Takes the steps that are left, and stores its progress after each. Returns whether it ran
/// `test.ping`.
///
/// A join by the webhook brings its call, since the master has yet to accept its key.
pub fn finish(guest: &Guest, state: &mut State, webhook: Option<&WebhookCall>) -> Result<bool> {
    let enrolled = state.require_enrolled()?.clone();
    if minion_files::first_stale(guest, &enrolled)?.is_some() {
        set_next_step(guest, state, NextStep::Restart)?;
        minion_files::write(guest, &enrolled)?;
    }
    if !guest.is_live() {
        get_accepted_without_salt(&enrolled, webhook)?;
        return Ok(false);
    }
    if let Err(failure) = hostname::set(&enrolled.identity.id) {
        // Salt goes by the id in its settings, so a container that may not be renamed still works.
        failure.warn();
    }
    units::install(enrolled.joined_by)?;
    let next_step = state.require_enrolled()?.next_step;
    if next_step == NextStep::Nothing {
        return Ok(false);
    }
    if let JoinedBy::Server { lease_seconds } = enrolled.joined_by
        && !minion_service::has_systemd()
    {
        units::tell_what_to_schedule(lease_seconds);
    }
    if webhook.is_none() {
        be_first_to_sign_in(&enrolled);
    }

    let Some(salt_call) = proof::salt_call() else {
        get_accepted_without_salt(&enrolled, webhook)?;
        terminal::note(
            "Salt is not installed yet. The minion will be accepted when it first starts.",
        );
        if let Err(failure) = master_ports::reach(&enrolled.master) {
            failure.warn();
        }
        set_next_step(guest, state, NextStep::Nothing)?;
        return Ok(false);
    };
    if next_step == NextStep::Restart {
        let has_service = terminal::step("Restarting the minion", minion_service::restart)?;
        if !has_service {
            Failure::new("this guest has no salt-minion service")
                .hint("restart the minion yourself")
                .warn();
        }
        set_next_step(guest, state, NextStep::Proof)?;
    }
    terminal::step("Proving it with test.ping", || {
        master_ports::reach(&enrolled.master)?;
        match webhook {
            Some(call) => call.until(|| proof::ping(&salt_call)),
            None => proof::ping(&salt_call),
        }
    })?;
    set_next_step(guest, state, NextStep::Nothing)?;
    Ok(true)
}

/// Salt makes an id's session key at its first sign-in. If the minion and `salt-call` both sign in
/// at that moment, two workers of Salt 3006 can each make a key. They then refuse some of the
/// minion's requests for up to a day.
fn be_first_to_sign_in(enrolled: &Enrolled) {
    let identity = &enrolled.identity;
    // A master that does not answer is reported by the steps that follow.
    let _ = sign_in::attempt(&enrolled.master, &identity.id, identity.key.public());
}

/// The webhook accepts only a key that the master has seen. With no minion to show it, the agent
/// does: Vagrant's `:salt` provisioner gives up unless the key is accepted once Salt is installed.
fn get_accepted_without_salt(enrolled: &Enrolled, webhook: Option<&WebhookCall>) -> Result<()> {
    let Some(call) = webhook else { return Ok(()) };
    let Enrolled {
        identity, master, ..
    } = enrolled;
    master_ports::reach(master)?;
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
            minion_service::stop()?;
            units::remove()?;
        }
        minion_files::remove(guest, enrolled)?;
        // What the minion has fetched may hold its pillar.
        file::remove_folder(&guest.path("var/cache/salt/minion"))?;
    }
    file::remove(&State::path(guest))
}

pub fn set_next_step(guest: &Guest, state: &mut State, next_step: NextStep) -> Result<()> {
    if let Some(enrolled) = state
        .enrolled
        .as_mut()
        .filter(|enrolled| enrolled.next_step != next_step)
    {
        if enrolled.next_step == NextStep::Restart {
            enrolled.superseded.clear();
        }
        enrolled.next_step = next_step;
        state.write(guest)?;
    }
    Ok(())
}
