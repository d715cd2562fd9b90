//! `devvm list`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Context, Result};
use devvm_protocol::client::Client;

use crate::home::Home;
use crate::login::{self, Login};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let logins = Login::all(home, None, None)?;
    if logins.is_empty() {
        return Err(login::not_logged_in());
    }
    let mut vms = Vec::new();
    for login in logins {
        let session = Session::open(login, Client::PATIENT)?;
        session.claim_machines(home)?;
        vms.extend(session.client.vms(&session.token).context("cannot list your VMs")?);
    }
    if args.json {
        return terminal::json(&vms);
    }
    let rows = vms.into_iter().map(|vm| {
        [
            vm.id.to_string(),
            vm.group.to_string(),
            vm.state.to_string(),
            or_dash(vm.project),
            or_dash(vm.name),
            age(vm.created_at),
        ]
    });
    terminal::table(["ID", "GROUP", "STATE", "PROJECT", "MACHINE", "AGE"], rows)
}
