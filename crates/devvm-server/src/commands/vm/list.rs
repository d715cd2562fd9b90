//! `devvm-server vm list`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Listing, Result};
use devvm_protocol::health::ListedVm;

use super::filters::Filters;
use crate::app::Registry;
use crate::model::Operator;
use crate::store::{PAGE, States};

const HEADER: [&str; 11] = [
    "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "PROJECT", "MACHINE", "AGE", "SEEN", "HEALTH",
    "WHY",
];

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
    let mut listing = Listing::new(HEADER, args.json);
    while let Some(page) = pages.next().await? {
        listing.add(&page, cells)?;
    }
    listing.end()
}

pub fn print_vms(vms: &[ListedVm], json: bool) -> Result<()> {
    let mut listing = Listing::new(HEADER, json);
    for page in vms.chunks(PAGE) {
        listing.add(page, cells)?;
    }
    listing.end()
}

fn cells(listed: &ListedVm) -> [String; 11] {
    let vm = &listed.vm;
    let why = listed.reason.as_ref().filter(|_| listed.health.is_unwell());
    [
        vm.id.to_string(),
        vm.group.to_string(),
        vm.state.to_string(),
        vm.owner.to_string(),
        terminal::yes_or_no(vm.verified),
        or_dash(vm.project.as_ref()),
        or_dash(vm.name.as_ref()),
        age(vm.created_at),
        vm.seen_at.map_or("never".to_owned(), age),
        listed.health.to_string(),
        or_dash(why),
    ]
}
