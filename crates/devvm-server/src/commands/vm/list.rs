//! `devvm-server vm list`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Listing, Result};
use devvm_protocol::message::Vm;

use super::filters::Filters;
use crate::registry::Registry;
use crate::registry::access::Operator;
use crate::store::{PAGE, States};

const HEADER: [&str; 9] = [
    "ID", "GROUP", "STATE", "OWNER", "VERIFIED", "PROJECT", "MACHINE", "AGE", "SEEN",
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
    let mut pages = registry.reports.select(operator, &selection).await?;
    if args.ids {
        while let Some(page) = pages.next().await? {
            page.iter().try_for_each(|vm| terminal::print(&vm.id))?;
        }
        return Ok(());
    }
    let mut listing = Listing::new(HEADER, args.json);
    while let Some(page) = pages.next().await? {
        listing.add(&page, cells)?;
    }
    listing.end()
}

pub fn print_vms(vms: &[Vm], json: bool) -> Result<()> {
    let mut listing = Listing::new(HEADER, json);
    for page in vms.chunks(PAGE) {
        listing.add(page, cells)?;
    }
    listing.end()
}

fn cells(vm: &Vm) -> [String; 9] {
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
}
