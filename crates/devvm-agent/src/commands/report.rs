//! `devvm-agent report`

use devvm_local::{Result, terminal};

use crate::identity::IdentityFile;
use crate::report;
use crate::system::{Guest, systemd};

#[derive(clap::Args)]
pub struct Args {
    /// Wait for neither the server nor another report, and only warn if it fails
    #[arg(long)]
    quick: bool,
    /// Do nothing unless the guest is shutting down; systemd runs this
    #[arg(long, hide = true)]
    if_halting: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// This does not take the agent's lock, which a join may hold while it waits for the minion.
pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    let stored = IdentityFile::read(guest)?;
    let enrolled = stored.require_enrolled()?;
    if args.if_halting {
        if systemd::is_shutting_down() {
            report::send_or_warn(guest, &stored);
        }
        return Ok(());
    }
    if !args.quick {
        report::send_with_retries(guest, &stored)?;
    } else if !guest.is_reporting()? {
        report::send_or_warn(guest, &stored);
    }

    let report = report::gather(guest, enrolled);
    if args.json {
        let highstate = report.highstate.as_ref().map(report::highstate_json);
        return terminal::json(&serde_json::json!({ "report": report, "highstate": highstate }));
    }
    match &report.highstate {
        Some(highstate) => terminal::say(report::highstate_sentence(highstate)),
        None => terminal::say("No highstate has run since this guest joined."),
    }
}
