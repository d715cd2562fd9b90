//! `devvm plugin`: what the Vagrant plugin tells this program, besides `devvm destroy --machine`.
//!
//! Projects have committed the loader, or before it a long copy of the plugin. The commands that
//! those call keep their meaning: `source`, `check`, `absent`, `package`, and all of `long_copy`.
//! The others are called only by this program's own plugin, and change freely.

mod check;
mod highstate;
mod long_copy;
mod options;
mod provision;

use std::path::PathBuf;

use devvm_client::Client;
use devvm_local::{Context, Result, terminal};
use devvm_protocol::Label;

use crate::guest::Guest;
use crate::machines::{packaging, predecessors, removal_queue};
use crate::state::{Home, HomePointer, VagrantFolder, project};

/// Each file needs those before it.
const SOURCE: &str = concat!(
    include_str!("../../../../../vagrant/plugin/config.rb"),
    include_str!("../../../../../vagrant/plugin/declaration.rb"),
    include_str!("../../../../../vagrant/plugin/guest.rb"),
    include_str!("../../../../../vagrant/plugin/program.rb"),
    include_str!("../../../../../vagrant/plugin/provisioner.rb"),
    include_str!("../../../../../vagrant/plugin/join_hooks.rb"),
    include_str!("../../../../../vagrant/plugin/removal_hooks.rb"),
    include_str!("../../../../../vagrant/plugin/plugin.rb"),
);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the plugin's Ruby, for the loader
    Source,
    /// Check that a new machine could enrol, logging in if need be
    Check(check::Args),
    /// Check the provisioner's options
    CheckOptions {
        /// The agent that the Vagrantfile names
        #[arg(long, value_name = "FILE")]
        agent: Option<PathBuf>,
    },
    /// Get a ticket, and have the guest join with it
    Provision(Box<provision::Args>),
    /// Ask the guest how its last highstate ended
    Highstate(highstate::Args),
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
        /// The guest is running, so wipe its identity too
        #[arg(long)]
        seal: bool,
    },
    #[command(flatten)]
    LongCopy(long_copy::Command),
}

pub fn run(command: Command) -> Result<()> {
    match command {
        // Each Vagrant command waits for `source`, which therefore touches no file and no server.
        Command::Source => terminal::print(SOURCE),
        Command::Check(args) => check::run(&Home::find()?, args),
        Command::CheckOptions { agent } => options::check(agent.as_deref()),
        Command::Provision(args) => provision::run(&Home::find()?, *args),
        Command::Highstate(args) => highstate::run(&args),
        Command::Absent { project, name } => {
            let home = &Home::find()?;
            if let Some(folder) = VagrantFolder::of_caller() {
                HomePointer::adopt_record(&folder, home)?;
            }
            predecessors::queue_if_gone(home, &project::folder(&project)?, &name)?;
            removal_queue::flush_and_warn(home, Client::SHORT_TIMEOUT)
        }
        Command::Package { machine, seal } => {
            packaging::remove_ids_of(&Home::find()?, &machine).context(
                "cannot take this machine's key off the master, and the box would hold it",
            )?;
            if seal {
                Guest::of_plugin().seal().context("cannot seal the guest")?;
            }
            Ok(())
        }
        Command::LongCopy(command) => long_copy::run(&Home::find()?, command),
    }
}
