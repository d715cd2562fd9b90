//! `devvm-server vm`

use devvm_local::terminal::{self, Consent, age, or_dash};
use devvm_local::{Failure, Result};
use devvm_protocol::{GroupName, VmId};

use crate::registry::access::Operator;
use crate::registry::{self, Registry};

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
    /// Adopt the accepted keys that fit a group, after showing them
    Import {
        /// Only this group's
        #[arg(long)]
        group: Option<GroupName>,
        #[command(flatten)]
        consent: Consent,
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
    /// Put back the keys that a rebuilt master has lost
    Restore {
        /// Only these, even if they have lapsed
        ids: Vec<String>,
    },
}

pub async fn run(registry: &Registry, operator: Operator, command: Command) -> Result<()> {
    match command {
        Command::List { group, all, json } => {
            let vms = registry
                .reports
                .all_vms(&operator, group.as_ref(), all)
                .await?;
            if json {
                return terminal::json(&vms);
            }
            let rows = vms.into_iter().map(|vm| {
                [
                    vm.id.to_string(),
                    vm.group.to_string(),
                    vm.state.to_string(),
                    vm.owner.to_string(),
                    terminal::yes_or_no(vm.verified),
                    or_dash(vm.project),
                    or_dash(vm.name),
                    age(vm.created_at),
                    age(vm.seen_at),
                ]
            });
            let header = [
                "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "PROJECT", "MACHINE", "AGE", "SEEN",
            ];
            terminal::table(header, rows)
        }
        Command::Import {
            group,
            consent,
            json,
        } => {
            let found = registry
                .lifecycle
                .importable(&operator, group.as_ref())
                .await?;
            if json {
                let rows = found
                    .iter()
                    .map(|(id, group)| serde_json::json!({ "id": id, "group": group }));
                terminal::json(&rows.collect::<Vec<_>>())?;
            } else {
                terminal::table(
                    ["TO IMPORT", "GROUP"],
                    found
                        .iter()
                        .map(|(id, group)| [id.to_string(), group.to_string()]),
                )?;
            }
            if found.is_empty() || !consent.is_given("Adopt these VMs?")? {
                terminal::note("Imported nothing.");
                return Ok(());
            }
            each(&found, "VMs imported", async |(id, group)| {
                registry.lifecycle.import(&operator, id, group).await
            })
            .await
        }
        Command::Restore { ids } => restore(registry, &operator, &ids).await,
        Command::Remove { id } => {
            let id = VmId::from_pasted(&id)?;
            registry.lifecycle.remove_any(&operator, &id).await?;
            terminal::note(format_args!("Removed {id}."));
            Ok(())
        }
    }
}

async fn restore(registry: &Registry, operator: &Operator, named: &[String]) -> Result<()> {
    let ids: Vec<_> = match named {
        [] => registry
            .reports
            .drift(operator)
            .await?
            .absent()
            .cloned()
            .collect(),
        _ => named
            .iter()
            .map(|id| VmId::from_pasted(id))
            .collect::<Result<_, _>>()?,
    };
    each(&ids, "Keys put back on the master", async |id| {
        registry.lifecycle.restore(operator, id).await
    })
    .await
}

/// One VM that is refused does not keep the others out.
async fn each<T>(
    vms: &[T],
    done: &str,
    work: impl AsyncFn(&T) -> registry::Result<()>,
) -> Result<()> {
    let mut failed = 0;
    for vm in vms {
        if let Err(refusal) = work(vm).await {
            Failure::from(refusal).warn();
            failed += 1;
        }
    }
    terminal::note(format_args!("{done}: {}.", vms.len() - failed));
    match failed {
        0 => Ok(()),
        _ => Err(
            Failure::new(format_args!("{failed} of {} failed", vms.len()))
                .hint("mend what the warnings name, and run this again"),
        ),
    }
}
