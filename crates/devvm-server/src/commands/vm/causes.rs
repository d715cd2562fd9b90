//! `devvm-server vm causes`

use devvm_local::{Listing, Result, cause_table};
use devvm_protocol::GroupName;

use crate::app::Registry;
use crate::model::Operator;

#[derive(clap::Args)]
pub struct Args {
    /// Only this group's
    #[arg(long)]
    group: Option<GroupName>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(registry: &Registry, operator: &Operator, args: Args) -> Result<()> {
    let list = registry.fleet.causes(operator, args.group).await?;
    let mut listing = Listing::new(cause_table::HEADER, args.json);
    listing.add(&list.causes, cause_table::cells)?;
    listing.end()?;
    cause_table::note_those_left_out(&list);
    Ok(())
}
