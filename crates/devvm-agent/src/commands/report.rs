//! `devvm-agent report`

use devvm_local::{Result, terminal};

use crate::identity::file::State;
use crate::minion::service;
use crate::report::send;
use crate::system::guest::Guest;

#[derive(clap::Args)]
pub struct Args {
    /// Wait for neither the server nor another report, and only warn if it fails
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// It does not take the agent's lock, since a join may hold that while it waits for the minion.
pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    let state = State::read(guest)?;
    state.require_enrolled()?;
    if guest.is_live() && service::is_shutting_down() {
        terminal::note("This guest is shutting down, so its stopped minion is no news.");
        return Ok(());
    }
    if !args.quick {
        send::send_patiently(guest, &state)?;
    } else if !guest.is_reporting()? {
        send::send_or_warn(guest, &state);
    }

    let report = send::gather(guest);
    if args.json {
        let verdict = report.highstate.as_ref().map(send::verdict);
        return terminal::json(&serde_json::json!({ "report": report, "highstate": verdict }));
    }
    match &report.highstate {
        Some(highstate) => terminal::say(send::sentence(highstate)),
        None => terminal::say("No highstate has run since this guest joined."),
    }
}
