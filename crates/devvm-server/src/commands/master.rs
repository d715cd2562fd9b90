//! `devvm-server master`

use std::path::PathBuf;

use devvm_local::Result;
use devvm_local::terminal::{self, age, or_dash};

use crate::app::Registry;
use crate::masters::MasterStatus;
use crate::model::Operator;
use crate::salt::Probe;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    OnRegistry(RegistryCommand),
    /// Print what Salt says of the master's settings, as JSON; it needs no server folder
    Describe {
        /// The Salt master's settings folder
        #[arg(long, value_name = "DIR", default_value = "/etc/salt")]
        salt_config: PathBuf,
    },
}

#[derive(clap::Subcommand)]
pub enum RegistryCommand {
    /// Show the masters of this registry, and how far behind each is
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop keeping track of a master that is gone for good
    Forget { name: String },
    /// Ask Salt for the master's settings again, for a server that cannot do so itself
    Learn,
}

pub fn describe(config_dir: PathBuf) -> Result<()> {
    terminal::json(&Probe::run_again(&std::path::absolute(config_dir)?)?)
}

pub async fn run(registry: &Registry, operator: Operator, command: RegistryCommand) -> Result<()> {
    match command {
        RegistryCommand::Learn => {
            let options = registry.reconciler.ask_for_options().await?;
            registry.reconciler.learn(options).await?;
            terminal::note("Guests get the master's settings at their next join or renewal.");
            Ok(())
        }
        RegistryCommand::Forget { name } => {
            let clean_name = name.trim().to_ascii_lowercase();
            registry
                .reconciler
                .heartbeat
                .forget_master(&operator, &clean_name)
                .await?;
            terminal::note(format_args!(
                "Forgot {name}. The keys on it stay as they are."
            ));
            Ok(())
        }
        RegistryCommand::List { json } => {
            let masters = registry.fleet.masters(&operator).await?;
            if json {
                return terminal::json(&masters);
            }
            let rows = masters
                .into_iter()
                .map(|MasterStatus { master, served, .. }| {
                    [
                        master.name,
                        or_dash(master.location),
                        terminal::yes_or_no(served),
                        age(master.seen_at),
                        master.owed.to_string(),
                        master.lost.to_string(),
                    ]
                });
            terminal::table(
                ["NAME", "SERVER", "RUNNING", "SEEN", "BEHIND", "LOST"],
                rows,
            )
        }
    }
}
