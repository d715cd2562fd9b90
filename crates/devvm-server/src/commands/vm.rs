//! `devvm-server vm`

use devvm_local::Result;
use devvm_local::terminal::{self, age, or_dash};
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
                ]
            });
            let header =
                ["ID", "GROUP", "STATE", "OWNER (SELF-DECLARED)", "PROJECT", "MACHINE", "AGE"];
            terminal::table(header, rows)
        }
        Command::Remove { id } => {
            let id = VmId::from_pasted(&id)?;
            registry.remove_as_operator(&id).await?;
            terminal::note(format_args!("Removed {id}."));
            Ok(())
        }
    }
}
