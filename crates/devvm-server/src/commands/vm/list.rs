//! `devvm-server vm list`

use devvm_local::vm_table::{HEADER, cells};
use devvm_local::{Listing, Result, terminal};
use devvm_protocol::VmId;

use super::filters::Filters;
use crate::app::Registry;
use crate::fleet::VmPages;
use crate::model::Operator;
use crate::store::States;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// Removed ones too
    #[arg(long)]
    all: bool,
    /// Print only the ids, as `salt -L` takes them
    #[arg(long, conflicts_with = "json")]
    ids: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(registry: &Registry, operator: &Operator, args: Args) -> Result<()> {
    let states = if args.all {
        States::All
    } else {
        States::NotRemoved
    };
    let selection = args.filters.into_selection(states);
    let mut pages = registry.fleet.select(operator, &selection).await?;
    if args.ids {
        while let Some(page) = pages.next().await? {
            page.iter().try_for_each(|it| terminal::print(&it.vm.id))?;
        }
        return Ok(());
    }
    print_pages(pages, args.json, |_| {}).await
}

/// Prints the VMs, and tells `each` of every id.
pub async fn print_pages(
    mut pages: VmPages<'_>,
    json: bool,
    mut each: impl FnMut(VmId),
) -> Result<()> {
    let mut listing = Listing::new(HEADER, json);
    while let Some(page) = pages.next().await? {
        listing.add(&page, cells)?;
        page.into_iter().for_each(|it| each(it.vm.id));
    }
    listing.end()
}
