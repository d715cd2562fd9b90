//! `devvm-server vm`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::{GroupName, VmId};

use crate::registry::Registry;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show everyone's VMs
    List {
        /// Only this group's
        #[arg(long)]
        group: Option<GroupName>,
        /// Removed ones too
        #[arg(long)]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove a VM for good, and take its key off the master
    Remove { id: String },
    /// Put back the keys that a rebuilt master has lost
    Restore {
        /// Only these, even if they have lapsed
        ids: Vec<String>,
    },
}

pub async fn run(registry: &Registry, command: Command) -> Result<()> {
    match command {
        Command::List { group, all, json } => {
            let vms = registry.all_vms(group.as_ref(), all).await?;
            if json {
                return terminal::json(&vms);
            }
            let rows = vms.into_iter().map(|vm| {
                [
                    vm.id.to_string(),
                    vm.group.to_string(),
                    vm.state.to_string(),
                    vm.owner.to_string(),
                    or_dash(vm.project),
                    or_dash(vm.name),
                    age(vm.created_at),
                    age(vm.seen_at),
                ]
            });
            let header = [
                "ID",
                "GROUP",
                "STATE",
                "OWNER (SELF-DECLARED)",
                "PROJECT",
                "MACHINE",
                "AGE",
                "SEEN",
            ];
            terminal::table(header, rows)
        }
        Command::Restore { ids } => restore(registry, &ids).await,
        Command::Remove { id } => {
            let id = VmId::from_pasted(&id)?;
            registry.remove_as_operator(&id).await?;
            terminal::note(format_args!("Removed {id}."));
            Ok(())
        }
    }
}

/// One VM that cannot come back does not keep the others out.
async fn restore(registry: &Registry, named: &[String]) -> Result<()> {
    let ids: Vec<_> = match named {
        [] => registry.drift().await?.absent().cloned().collect(),
        _ => named.iter().map(|id| VmId::from_pasted(id)).collect::<Result<_, _>>()?,
    };
    let mut failed = 0;
    for id in &ids {
        if let Err(refusal) = registry.restore(id).await {
            Failure::from(refusal).warn();
            failed += 1;
        }
    }
    terminal::note(format_args!("Keys put back on the master: {}.", ids.len() - failed));
    match failed {
        0 => Ok(()),
        _ => Err(Failure::new(format_args!("{failed} of {} were not restored", ids.len()))
            .hint("mend what the warnings name, and run this again")),
    }
}
