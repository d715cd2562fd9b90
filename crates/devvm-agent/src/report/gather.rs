//! Making the report, and wording its highstate.

use devvm_local::terminal;
use devvm_protocol::report::{Highstate, Obstacle, Report};
use serde_json::{Value, json};

use super::hooks;
use crate::identity::Enrolled;
use crate::minion::service::MinionService;
use crate::minion::{Daemon, SaltCall, jobs};
use crate::system::{Guest, paths, systemd};

pub fn gather(guest: &Guest, enrolled: &Enrolled) -> Report {
    let may_have_salt = !guest.is_live() || SaltCall::find().is_some();
    let (minion_running, minion_connected) = match Daemon::find(guest, enrolled) {
        Some(daemon) if daemon.is_connected() => {
            (Some(true), hooks::is_watching(guest).then_some(true))
        }
        Some(_) => (Some(true), Some(false)),
        // The service may have only just started, or run a minion under another id.
        None if guest.is_live() => (
            Some(MinionService::find().is_some_and(MinionService::is_active)),
            Some(false),
        ),
        None => (None, None),
    };
    let salt_version = may_have_salt.then(|| hooks::salt_version(guest)).flatten();
    let salt_warning = (salt_version.as_ref()).and_then(|it| enrolled.salt_warning(it.as_str()));
    Report {
        agent_version: env!("CARGO_PKG_VERSION").parse().ok(),
        salt_version,
        salt_warning: salt_warning.and_then(|text| text.parse().ok()),
        system: guest.system_name(),
        minion_running,
        minion_connected,
        obstacle: obstacle(guest).filter(|_| minion_running == Some(true)),
        halted: guest.is_live() && systemd::is_shutting_down(),
        highstate: hooks::last_highstate(guest),
        own_states: guest.path(paths::OWN_STATES).exists(),
        sent_at: None,
        received_at: None,
    }
}

pub fn highstate_sentence(highstate: &Highstate) -> String {
    let age = terminal::age(highstate.at);
    format!("The last highstate, {age} ago, {}", highstate.summary())
}

/// The last highstate, as `join --json` and `report --json` print it.
pub fn highstate_json(highstate: &Highstate) -> Value {
    json!({
        "at": highstate.at,
        "run": highstate.run,
        "age": terminal::age(highstate.at),
        "age_seconds": jiff::Timestamp::now().duration_since(highstate.at).as_secs(),
        "passed": highstate.has_passed(),
        "has_warning": !highstate.overridden_grains.is_empty(),
        "verdict": terminal::sanitize(highstate.summary()),
    })
}

fn obstacle(guest: &Guest) -> Option<Obstacle> {
    if jobs::lack_room(guest) {
        return Some(Obstacle::DiskFull);
    }
    (guest.path(paths::BLACKOUT).exists()).then_some(Obstacle::Blackout)
}
