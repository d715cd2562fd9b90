//! `devvm-agent status`

use devvm_local::{Context, Result, terminal};
use devvm_protocol::client::Client;

use crate::guest::Guest;
use crate::identity::State;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    let state = State::read(guest)?;
    let identity = &state.require_enrolled()?.identity;
    let (id, server) = (&identity.id, &identity.endpoint.url);
    let answer = Client::new(&identity.endpoint, Client::PATIENT)?.enrolment(&identity.token);
    let vm = answer.context(format_args!("cannot ask the server about {id}"))?.vm;
    if args.json {
        let (group, state) = (vm.group, vm.state);
        return terminal::json(
            &serde_json::json!({ "id": id, "group": group, "state": state, "server": server }),
        );
    }
    terminal::say(format_args!("{id} is {} in group {} of {server}", vm.state, vm.group))
}
