//! `devvm show`

use devvm_local::terminal::{self, age, or_dash};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::VmId;
use devvm_protocol::message::{KeyState, Vm};
use serde::Serialize;

use crate::home::Home;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    /// One of your VMs, or as a lead or a viewer any of your group
    id: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    vm: Vm,
    key: KeyState,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let id = VmId::from_pasted(&args.id)
        .map_err(|error| Failure::new(error).hint("give one whole id, from `devvm list`"))?;
    let answer = Session::call_about(home, &id, |session| session.client.vm(&session.token, &id));
    let enrolment = answer.context(format_args!("cannot show {id}"))?;
    let shown = Shown {
        vm: enrolment.vm,
        key: enrolment.key,
    };
    if args.json {
        return terminal::json(&shown);
    }
    for (name, value) in lines(shown) {
        terminal::say(format_args!("{name:10}{value}"))?;
    }
    Ok(())
}

fn lines(Shown { vm, key }: Shown) -> [(&'static str, String); 9] {
    let state = match &vm.cause {
        Some(cause) => format!("{}: {cause}", vm.state),
        None => vm.state.to_string(),
    };
    let key = match key {
        KeyState::Accepted => "accepted by the master",
        KeyState::Missing => "not on the master",
        KeyState::Rejected => "rejected by the master",
        KeyState::Replaced => "the master accepts another under this id",
        _ => "unknown",
    };
    let seen = vm.has_agent.then(|| format!("{} ago", age(vm.seen_at)));
    [
        ("id", vm.id.to_string()),
        ("group", vm.group.to_string()),
        ("state", state),
        ("key", key.to_owned()),
        ("owner", terminal::name(&vm.owner, vm.verified)),
        ("project", or_dash(vm.project)),
        ("machine", or_dash(vm.name)),
        ("age", age(vm.created_at)),
        ("seen", or_dash(seen)),
    ]
}
