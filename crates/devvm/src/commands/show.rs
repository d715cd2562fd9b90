//! `devvm show`

use devvm_local::{Context, Failure, Result, terminal, vm_details};
use devvm_protocol::VmId;

use crate::login::Session;
use crate::state::Home;

#[derive(clap::Args)]
pub struct Args {
    /// One of your VMs, or as a lead or a viewer any of your group
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let id = VmId::from_pasted(&args.id)
        .map_err(|error| Failure::new(error).hint("give one whole id, from `devvm list`"))?;
    let answer = Session::call_about(home, &id, |session| {
        session.client.vm_details(&session.token, &id)
    });
    let details = answer.context(format_args!("cannot show {id}"))?;
    if args.json {
        return terminal::json(&details);
    }
    vm_details::print(&details)
}
