//! `devvm-server vm`

mod causes;
mod filters;
mod list;
mod remove;

use devvm_local::terminal::{self, Consent};
use devvm_local::{Failure, Listing, Result, vm_details};
use devvm_protocol::{GroupName, VmId};

use self::filters::parse_ids;
pub use self::list::print_pages;
use crate::app::Registry;
use crate::backup::MOST_NAMED;
use crate::identity::Visitor;
use crate::model::{Operator, Refusal};
use crate::store::PAGE;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show everyone's VMs
    List(list::Args),
    /// Show what is wrong with the fleet, in one line for each cause
    Causes(causes::Args),
    /// Show one VM whole: its health, its report and its history
    Show {
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Remove VMs for good, and take their keys off the master
    Remove(remove::Args),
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
        Command::List(args) => list::run(registry, &operator, args).await,
        Command::Causes(args) => causes::run(registry, &operator, args).await,
        Command::Show { id, json } => show(registry, operator, &id, json).await,
        Command::Remove(args) => remove::run(registry, &operator, args).await,
        Command::Import {
            group,
            consent,
            json,
        } => import(registry, &operator, group.as_ref(), &consent, json).await,
        Command::Restore { ids } => restore(registry, &operator, &ids).await,
    }
}

async fn show(registry: &Registry, operator: Operator, id: &str, json: bool) -> Result<()> {
    let id = VmId::from_pasted(id)?;
    let visitor = Visitor::Operator(operator);
    let details = registry.fleet.one_vm(&visitor, &id).await?.details;
    if json {
        return terminal::json(&details);
    }
    vm_details::print(&details, &[])
}

async fn import(
    registry: &Registry,
    operator: &Operator,
    group: Option<&GroupName>,
    consent: &Consent,
    json: bool,
) -> Result<()> {
    let found = registry.vms.imports.importable(operator, group).await?;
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
    let refusals = registry.vms.imports.import(operator, &ids).await?;
    report("VMs imported", ids.len(), refusals)
}

/// A warning, if the master accepts such keys in this group or in any.
pub async fn find_keys_without_record(
    registry: &Registry,
    operator: &Operator,
    group: Option<&GroupName>,
) -> Result<Option<Failure>> {
    let unknown = registry.vms.imports.importable(operator, group).await?;
    let named = unknown.iter().take(MOST_NAMED).map(|it| it.id.clone());
    Ok(keys_without_record(unknown.len(), &Vec::from_iter(named)))
}

/// Names `some` of the `all` keys that `vm import` would adopt.
pub fn keys_without_record(all: usize, some: &[VmId]) -> Option<Failure> {
    let named: Vec<_> = some.iter().map(VmId::as_str).collect();
    let more = if all > some.len() { " and more" } else { "" };
    let what = format!(
        "the master accepts {} that the registry has no record of, so no lease or revocation reaches them: {}{more}",
        terminal::count(all, "key"),
        named.join(", ")
    );
    let hint = "a VM that still exists is on record after its next `vagrant up`; `vm import` \
                adopts one that is to stay, and `salt-key -d ID` ends one that is gone";
    (all > 0).then(|| Failure::new(what).hint(hint))
}

async fn restore(registry: &Registry, operator: &Operator, named: &[String]) -> Result<()> {
    let ids: Vec<_> = match named {
        [] => registry
            .fleet
            .drift(operator)
            .await?
            .absent()
            .cloned()
            .collect(),
        _ => parse_ids(named)?,
    };
    let refusals = registry.vms.restores.restore(operator, &ids).await?;
    report("Keys put back on the master", ids.len(), refusals)
}

/// Warns of each refusal, and says how many VMs are `done`.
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
