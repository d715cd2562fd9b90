//! `devvm plugin`: the Vagrant plugin's decisions. Projects keep old copies of the plugin, so these
//! commands are as stable as the others.

use std::path::PathBuf;

use devvm_client::Client;
use devvm_local::choices::ChoiceOptions;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::people::Person;
use devvm_protocol::{Address, Arch, Digest, Label, VmId};

use crate::guest::agent_source;
use crate::machines::{housekeeping, packaging, predecessors, removal_queue};
use crate::state::{
    Home, HomePointer, MachineRecord, Project, ServerOptions, VagrantFolder, project,
};
use crate::webhook::Webhook;

/// Short enough that `vagrant up` off the VPN fails soon, and long enough for a slow link.
const CHECK_TIMEOUT: std::time::Duration = Client::SHORT_TIMEOUT.saturating_mul(2);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that a new machine could enrol, logging in if need be
    Check {
        #[command(flatten)]
        args: ProjectArgs,
        /// The Vagrantfile's `guest_server`, of which only the form is checked
        #[arg(
            long,
            value_name = "URL",
            env = "DEVVM_VAGRANT_GUEST_SERVER",
            hide_env_values = true
        )]
        guest_server: Option<Address>,
    },
    /// Check the Vagrantfile's grains and environments
    CheckChoices(ChoiceOptions),
    /// Print, as JSON, the agent to put in a guest; `null` if its own will do
    Agent {
        #[command(flatten)]
        args: ProjectArgs,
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
    /// Remove the VM of a machine that Vagrant no longer has, if that is provable
    Absent {
        #[arg(long, value_name = "DIR")]
        project: PathBuf,
        #[arg(long)]
        name: Label,
    },
    /// Remove the VM of a machine that is to become a box; fails without the server
    Package {
        #[arg(long, value_name = "REF")]
        machine: String,
    },
    /// Note which id a machine's guest has, for `list` to show without the server
    Joined {
        #[arg(long, value_name = "REF")]
        machine: String,
        #[arg(long)]
        id: VmId,
    },
}

#[derive(clap::Args)]
pub struct ProjectArgs {
    /// The Vagrantfile's folder
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[command(flatten)]
    options: ServerOptions,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let find = |args: ProjectArgs| Project::find(Some(&args.project), args.options);
    match command {
        Command::Check { args, guest_server } => {
            let project = find(args)?;
            if let Some(webhook) = Webhook::of(&project)? {
                webhook.master(&project, guest_server.as_ref())?;
                webhook.key(home, &project)?;
                return webhook.check(CHECK_TIMEOUT);
            }
            let (session, standing) =
                housekeeping::around_call(home, &project, CHECK_TIMEOUT, |session| {
                    Ok(session.client.membership_details(&session.token)?)
                })?;
            match standing.person.filter(|person| !person.may_enrol) {
                None => Ok(()),
                Some(Person { name, role, .. }) => Err(Failure::new(format_args!(
                    "{name} is a {role} of {}, and may have no VMs there",
                    session.login
                ))
                .hint("ask the server's operator for a rule in the group's `admit`")),
            }
        }
        Command::CheckChoices(choices) => choices.check().map(drop),
        Command::Agent {
            args,
            arch,
            installed,
            path,
        } => {
            let agent = agent_source::find(home, &find(args)?, path, &arch, installed)?;
            terminal::json(&agent.map(|agent| {
                serde_json::json!({ "path": agent.path.to_string_lossy(), "sha256": agent.digest() })
            }))
        }
        Command::Absent { project, name } => {
            if let Some(folder) = VagrantFolder::of_caller() {
                HomePointer::adopt_record(&folder, home)?;
            }
            predecessors::queue_if_gone(home, &project::folder(&project)?, &name, None)?;
            removal_queue::flush_and_warn(home, Client::SHORT_TIMEOUT)
        }
        Command::Package { machine } => packaging::remove_ids_of(home, &machine)
            .context("cannot take this machine's key off the master, and the box would hold it"),
        Command::Joined { machine, id } => match MachineRecord::find(home, &machine)? {
            Some(record) if record.vm.as_ref() != Some(&id) => {
                record.update(home, |record| record.vm = Some(id))
            }
            _ => Ok(()),
        },
    }
}
