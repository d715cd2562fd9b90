//! `devvm-server vm`

use devvm_local::terminal::{self, Consent, age, or_dash};
use devvm_local::{Failure, Listing, Result};
use devvm_protocol::message::Vm;
use devvm_protocol::{GroupName, VmId};

use crate::registry::access::Operator;
use crate::registry::{Refusal, Registry};
use crate::store::PAGE;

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
            list(registry, &operator, group.as_ref(), all, json).await
        }
        Command::Import {
            group,
            consent,
            json,
        } => import(registry, &operator, group.as_ref(), &consent, json).await,
        Command::Restore { ids } => restore(registry, &operator, &ids).await,
        Command::Remove { id } => {
            let id = VmId::from_pasted(&id)?;
            registry.lifecycle.remove_any(&operator, &id).await?;
            terminal::note(format_args!("Removed {id}."));
            Ok(())
        }
    }
}

async fn list(
    registry: &Registry,
    operator: &Operator,
    group: Option<&GroupName>,
    all: bool,
    json: bool,
) -> Result<()> {
    let header = [
        "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "PROJECT", "MACHINE", "AGE", "SEEN",
    ];
    let cells = |vm: &Vm| {
        [
            vm.id.to_string(),
            vm.group.to_string(),
            vm.state.to_string(),
            vm.owner.to_string(),
            terminal::yes_or_no(vm.verified),
            or_dash(vm.project.as_ref()),
            or_dash(vm.name.as_ref()),
            age(vm.created_at),
            age(vm.seen_at),
        ]
    };
    let mut listing = Listing::new(header, json);
    let mut page = Vec::new();
    loop {
        page = registry
            .reports
            .all_vms(operator, group, all, page.last())
            .await?;
        if page.is_empty() {
            return listing.end();
        }
        listing.add(&page, cells)?;
    }
}

async fn import(
    registry: &Registry,
    operator: &Operator,
    group: Option<&GroupName>,
    consent: &Consent,
    json: bool,
) -> Result<()> {
    let found = registry.lifecycle.importable(operator, group).await?;
    let mut listing = Listing::new(["TO IMPORT", "GROUP"], json);
    for page in found.chunks(PAGE) {
        listing.add(page, |it| [it.id.to_string(), it.group.to_string()])?;
    }
    listing.end()?;
    if found.is_empty() || !consent.is_given("Adopt these VMs?")? {
        terminal::note("Imported nothing.");
        return Ok(());
    }
    let ids: Vec<_> = found.into_iter().map(|it| it.id).collect();
    let refusals = registry.lifecycle.import(operator, &ids).await?;
    report("VMs imported", ids.len(), refusals)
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
    let refusals = registry.lifecycle.restore(operator, &ids).await?;
    report("Keys put back on the master", ids.len(), refusals)
}

fn report(done: &str, tried: usize, refusals: Vec<Refusal>) -> Result<()> {
    let failed = refusals.len();
    for refusal in refusals {
        Failure::from(refusal).warn();
    }
    terminal::note(format_args!("{done}: {}.", tried - failed));
    match failed {
        0 => Ok(()),
        _ => Err(Failure::new(format_args!("{failed} of {tried} failed"))
            .hint("mend what the warnings name, and run this again")),
    }
}
