//! `devvm plugin provision`

use std::path::PathBuf;

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::apply::Joined;
use serde_json::json;

use super::highstate::HighstateLine;
use super::options::Options;
use crate::commands::up;
use crate::guest::{AgentSource, Guest, JoinOptions, PluginChannel};
use crate::machines::joining::{self, Join};
use crate::state::{Home, RunFolder};
use crate::states::{Screen, interrupt};
use crate::tools::vagrant::DirectSsh;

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
    /// Install Salt if the guest lacks it, and run the highstate
    #[arg(long)]
    highstate: bool,
    /// This machine has the terminal to itself
    #[arg(long)]
    terminal: bool,
}

pub fn run(home: &Home, mut args: Args) -> Result<()> {
    let guest = Guest::of_plugin();
    if args.only_with_minion_key && !guest.has_minion_key()? {
        return Ok(());
    }
    let options: Options = PluginChannel.options(true)?;
    args.up.ticket.choices = options.choices()?;
    let (project, record, mut ticket) = up::issue_ticket(home, args.up)?;
    ticket.options.pillar = options.pillar()?;
    ticket.options.highstate = args.highstate.then(interrupt::name_runs);
    let join = Join {
        guest: &guest,
        agents: AgentSource {
            home,
            project: &project,
            path: args.agent.as_deref(),
        },
        record: &record,
        screen: Screen::of_plugin(args.terminal),
    };
    let result = join.run(&ticket, &args.join, |joined| {
        let folder = RunFolder::of(home, record.id());
        if let Err(failure) = DirectSsh::store(options.ssh.as_ref(), &joined.ssh_host_keys, &folder)
        {
            failure.warn();
        }
        announce(joined);
    })?;
    if let Some(run) = &result.run {
        terminal::note(joining::verdict(home, &record, run)?);
    }
    let highstate = (result.highstate).map(|last| HighstateLine::new(&last, false));
    PluginChannel.finish(&json!({ "highstate": highstate }))
}

fn announce(joined: &Joined) {
    let id = &joined.id;
    let warning = match (joined.confirmed, joined.connected) {
        (true, Some(true)) => return terminal::note(format_args!("Enrolled as {id}")),
        (true, None) => return terminal::note(format_args!("Registered as {id}")),
        (true, Some(false)) => format!("Registered as {id}, but its minion is not connected"),
        (false, _) => format!("Going on as {id}, which the server has not confirmed"),
    };
    Failure::new(warning).warn();
}
