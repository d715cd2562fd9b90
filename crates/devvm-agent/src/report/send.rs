//! What this guest says of itself, and telling the server.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::{Context, Result, terminal};
use devvm_protocol::report::{Highstate, Report};
use devvm_protocol::{Code, Label};
use serde_json::{Value, json};

use super::recorder;
use crate::identity::file::State;
use crate::minion::daemon;
use crate::minion::salt_call::SaltCall;
use crate::minion::service::MinionService;
use crate::system::guest::Guest;

/// The server takes another report this long after it has refused one as too many.
const PAUSE: Duration = Duration::from_secs(6);

pub fn gather(guest: &Guest) -> Report {
    let may_have_salt = !guest.is_live() || SaltCall::find().is_some();
    Report {
        agent_version: env!("CARGO_PKG_VERSION").parse().ok(),
        salt_version: may_have_salt
            .then(|| recorder::salt_version(guest))
            .flatten(),
        system: system(guest),
        minion_running: guest.is_live().then(is_minion_running),
        highstate: recorder::last_highstate(guest),
        received_at: None,
    }
}

pub fn sentence(highstate: &Highstate) -> String {
    let age = terminal::age(highstate.at);
    format!("The last highstate, {age} ago, {}", highstate.summary())
}

/// The last highstate, worded for the Vagrant plugin.
pub fn verdict(highstate: &Highstate) -> Value {
    json!({
        "at": highstate.at,
        "age": terminal::age(highstate.at),
        "age_seconds": jiff::Timestamp::now().duration_since(highstate.at).as_secs(),
        "passed": highstate.has_passed(),
        "verdict": terminal::sanitize(highstate.summary()),
    })
}

/// For a command that has done its own work whatever becomes of the report.
pub fn send_or_warn(guest: &Guest, state: &State) {
    if let Err(failure) = send(guest, state, Client::SHORT_TIMEOUT, 0) {
        failure.warn();
    }
}

/// Waits its turn if this guest has sent too many.
pub fn send_patiently(guest: &Guest, state: &State) -> Result<()> {
    send(guest, state, Client::TIMEOUT, 2)
}

fn send(guest: &Guest, state: &State, patience: Duration, retries: u32) -> Result<()> {
    let enrolled = state.require_enrolled()?;
    if enrolled.is_by_webhook() {
        return Ok(());
    }
    let identity = &enrolled.identity;
    identity.check_is_own(guest)?;
    let client = state.client_with(identity, patience)?;

    // Without this lock, an earlier report could arrive after a later one.
    let turn = guest.lock_reports()?;
    let Err(error) = client.report(&identity.token, &gather(guest)) else {
        return Ok(());
    };
    drop(turn);
    match error.code() {
        // A server of devvm 0.1 takes no reports.
        Some(Code::NoSuchRoute) => Ok(()),
        Some(Code::TooManyReports) if retries > 0 => {
            std::thread::sleep(PAUSE);
            send(guest, state, patience, retries - 1)
        }
        _ => Err(error).context("cannot tell the server how this VM is doing"),
    }
}

/// Somebody may have started it by hand, beside its service.
fn is_minion_running() -> bool {
    daemon::is_running() || MinionService::find().is_some_and(MinionService::is_running)
}

fn system(guest: &Guest) -> Option<Label> {
    let text = std::fs::read_to_string(guest.path("etc/os-release")).ok()?;
    let mut lines = text.lines();
    let quoted = lines.find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
    quoted.trim().trim_matches(['"', '\'']).parse().ok()
}
