//! `devvm-server master`

use devvm_local::Result;
use devvm_local::terminal::{self, age, or_dash};
use serde::Serialize;

use crate::registry::Registry;
use crate::store::MasterRecord;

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

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    master: MasterRecord,
    served: bool,
}

pub async fn run(registry: &Registry, command: Command) -> Result<()> {
    match command {
        Command::Forget { name } => {
            registry.forget_master(&name.trim().to_ascii_lowercase()).await?;
            terminal::note(format_args!("Forgot {name}. The keys on it stay as they are."));
            Ok(())
        }
        Command::List { json } => {
            let listed = |master| Listed { served: registry.is_served(&master), master };
            let masters: Vec<_> = registry.masters().await?.into_iter().map(listed).collect();
            if json {
                return terminal::json(&masters);
            }
            let rows = masters.into_iter().map(|Listed { master, served }| {
                let place = or_dash(master.location);
                [
                    master.name,
                    place,
                    terminal::yes_or_no(served),
                    age(master.seen_at),
                    master.owed.to_string(),
                    master.lost.to_string(),
                ]
            });
            terminal::table(["NAME", "SERVER", "RUNNING", "SEEN", "BEHIND", "LOST"], rows)
        }
    }
}
