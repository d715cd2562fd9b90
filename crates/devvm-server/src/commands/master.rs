//! `devvm-server master`

use devvm_local::Result;
use devvm_local::terminal::{self, age, or_dash};

use crate::registry::Registry;
use crate::registry::access::Operator;
use crate::registry::reconciler::MasterStatus;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the masters of this registry, and how far behind each is
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop keeping track of a master that is gone for good
    Forget { name: String },
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    match command {
        Command::Forget { name } => {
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
        Command::List { json } => {
            let masters = registry.reports.masters(&operator).await?;
            if json {
                return terminal::json(&masters);
            }
            let rows = masters.into_iter().map(|MasterStatus { master, served }| {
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
