//! `devvm-server vm remove`

use std::collections::HashSet;

use devvm_local::Result;
use devvm_local::terminal::{self, Consent, count};
use devvm_local::vm_table::print_vms;
use devvm_protocol::VmId;

use super::filters::{Filters, parse_ids};
use super::list::print_pages;
use crate::app::Registry;
use crate::commands::ending;
use crate::fleet::Selection;
use crate::model::Operator;
use crate::store::States;

#[derive(clap::Args)]
pub struct Args {
    /// These VMs, without asking. With filters in their place, it shows its plan and asks
    #[arg(
        value_name = "ID",
        conflicts_with = "Filters",
        required_unless_present = "Filters"
    )]
    ids: Vec<String>,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    consent: Consent,
    /// Print the plan as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(registry: &Registry, operator: &Operator, args: Args) -> Result<()> {
    if args.ids.is_empty() {
        let selection = args.filters.into_selection(States::NotRemoved);
        return by_filters(registry, operator, &selection, &args.consent, args.json).await;
    }
    let ids = parse_ids(&args.ids)?;
    let plan = registry.fleet.named_vms(operator, &ids).await?;
    if args.consent.is_dry_run() || args.json {
        print_vms(&plan, args.json)?;
    }
    if args.consent.is_dry_run() {
        terminal::note(format_args!("Would remove {}.", count(ids.len(), "VM")));
        return Ok(());
    }
    remove(registry, operator, ids).await
}

async fn remove(registry: &Registry, operator: &Operator, ids: Vec<VmId>) -> Result<()> {
    let only = ids.first().filter(|_| ids.len() == 1).cloned();
    let ended = registry.vms.endings.remove_all(operator, ids).await?;
    if let Some(id) = only {
        terminal::note(format_args!("Removed {id}."));
    }
    ending::finish(registry, operator, &ended, "VMs removed").await
}

async fn by_filters(
    registry: &Registry,
    operator: &Operator,
    selection: &Selection,
    consent: &Consent,
    json: bool,
) -> Result<()> {
    let mut plan = HashSet::new();
    let pages = registry.fleet.select(operator, selection).await?;
    print_pages(pages, json, |id| _ = plan.insert(id)).await?;
    terminal::note(format_args!(
        "The filters choose {}.",
        count(plan.len(), "VM")
    ));
    if plan.is_empty() || !consent.is_given("Remove them for good?")? {
        terminal::note("Removed nothing.");
        return Ok(());
    }

    // While the question waited, a VM may have come back to life, and so no longer fit.
    let mut ids = Vec::new();
    let mut pages = registry.fleet.select(operator, selection).await?;
    while let Some(page) = pages.next().await? {
        ids.extend(page.into_iter().filter_map(|it| plan.take(&it.vm.id)));
    }
    remove(registry, operator, ids).await
}
