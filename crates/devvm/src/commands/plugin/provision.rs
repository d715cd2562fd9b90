//! `devvm plugin provision`

use std::path::PathBuf;

use devvm_local::Result;
use serde_json::json;

use super::highstate::HighstateLine;
use super::options;
use crate::commands::up;
use crate::guest::{AgentSource, Guest, JoinOptions, JoinResult, PluginChannel};
use crate::state::Home;

#[derive(clap::Args)]
#[group(id = "provision")]
pub struct Args {
    #[command(flatten)]
    up: up::Args,
    #[command(flatten)]
    join: JoinOptions,
    /// The agent that the Vagrantfile names
    #[arg(long, value_name = "FILE")]
    agent: Option<PathBuf>,
    /// Do nothing unless the guest has a minion key, as one from the webhook recipe has
    #[arg(long)]
    only_with_minion_key: bool,
}

pub fn run(home: &Home, mut args: Args) -> Result<()> {
    let guest = Guest::of_plugin();
    if args.only_with_minion_key && !guest.has_minion_key()? {
        return Ok(());
    }
    args.up.ticket.choices = options::choices()?;
    let (project, record, ticket) = up::issue_ticket(home, args.up)?;
    let agents = AgentSource {
        home,
        project: &project,
        path: args.agent.as_deref(),
    };
    let joined = guest.join(&agents, &ticket, &args.join)?;
    if let Err(failure) = record.set_vm(home, &joined.id) {
        failure.warn();
    }

    let (text, is_warning) = summary(&joined);
    let highstate = (joined.highstate).map(|last| HighstateLine::new(&last, false));
    PluginChannel.finish(&json!({ "text": text, "is_warning": is_warning, "highstate": highstate }))
}

/// The join's last line, and whether it is a warning.
fn summary(joined: &JoinResult) -> (String, bool) {
    let id = &joined.id;
    let warning = match (joined.confirmed, joined.connected) {
        (true, Some(true)) => return (format!("Enrolled as {id}"), false),
        (true, None) => return (format!("Registered as {id}"), false),
        (true, Some(false)) => format!("Registered as {id}, but its minion is not connected"),
        (false, _) => format!("Going on as {id}, which the server has not confirmed"),
    };
    (warning, true)
}
