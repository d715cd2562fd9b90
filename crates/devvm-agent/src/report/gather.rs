//! Making the report, and wording its highstate.

use devvm_local::terminal;
use devvm_protocol::Label;
use devvm_protocol::report::{Highstate, Report};
use serde_json::{Value, json};

use super::recorder;
use crate::minion::service::MinionService;
use crate::minion::{SaltCall, daemon};
use crate::system::{Guest, paths};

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

pub fn highstate_sentence(highstate: &Highstate) -> String {
    let age = terminal::age(highstate.at);
    format!("The last highstate, {age} ago, {}", highstate.summary())
}

/// The last highstate, as `join --json` and `report --json` print it.
pub fn highstate_json(highstate: &Highstate) -> Value {
    json!({
        "at": highstate.at,
        "age": terminal::age(highstate.at),
        "age_seconds": jiff::Timestamp::now().duration_since(highstate.at).as_secs(),
        "passed": highstate.has_passed(),
        "verdict": terminal::sanitize(highstate.summary()),
    })
}

/// Somebody may have started the minion by hand, beside its service.
fn is_minion_running() -> bool {
    daemon::is_running() || MinionService::find().is_some_and(MinionService::is_running)
}

fn system(guest: &Guest) -> Option<Label> {
    let text = std::fs::read_to_string(guest.path(paths::OS_RELEASE)).ok()?;
    let mut lines = text.lines();
    let quoted = lines.find_map(|line| line.strip_prefix("PRETTY_NAME="))?;
    quoted.trim().trim_matches(['"', '\'']).parse().ok()
}
