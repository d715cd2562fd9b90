//! The commands that only a project's committed long copy of the plugin calls.

use std::path::PathBuf;

use devvm_local::choices::ChoiceOptions;
use devvm_local::{Result, terminal};
use devvm_protocol::{Arch, Digest, VmId};

use crate::guest::AgentSource;
use crate::state::{Home, MachineRecord, Project, ServerOptions};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the Vagrantfile's grains and environments
    CheckChoices(ChoiceOptions),
    /// Print, as JSON, the agent to put in a guest; `null` if its own will do
    Agent {
        /// The Vagrantfile's folder
        #[arg(long, value_name = "DIR")]
        project: PathBuf,
        #[command(flatten)]
        options: ServerOptions,
        /// The guest's `uname -m`
        #[arg(long)]
        arch: Arch,
        /// The SHA-256 of the agent that the guest has
        #[arg(long)]
        installed: Option<Digest>,
        /// The agent that the Vagrantfile names
        #[arg(long)]
        path: Option<PathBuf>,
    },
    /// Note which id a machine's guest has, for `list` to show without the server
    Joined {
        #[arg(long, value_name = "REF")]
        machine: String,
        #[arg(long)]
        id: VmId,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::CheckChoices(choices) => choices.check().map(drop),
        Command::Agent {
            project,
            options,
            arch,
            installed,
            path,
        } => {
            let agents = AgentSource {
                home,
                project: &Project::find(Some(&project), options)?,
                path: path.as_deref(),
            };
            terminal::json(&agents.find(&arch, installed)?.map(|agent| {
                serde_json::json!({ "path": agent.path.to_string_lossy(), "sha256": agent.digest() })
            }))
        }
        Command::Joined { machine, id } => match MachineRecord::find(home, &machine)? {
            Some(record) => record.set_vm(home, &id),
            None => Ok(()),
        },
    }
}
