//! `devvm-agent apply`

use devvm_local::{Failure, Result, input, terminal};
use devvm_protocol::Digest;
use devvm_protocol::apply::ApplyRequest;

use crate::identity::IdentityFile;
use crate::join::set_up;
use crate::minion::{Minion, SaltCall};
use crate::report::hooks;
use crate::states::{self, Applier};
use crate::system::Guest;

#[derive(clap::Args)]
pub struct Args {
    /// Only end this run
    #[arg(long, value_name = "RUN")]
    stop: Option<Digest>,
    /// Only print why the last run has failed
    #[arg(long)]
    last_failures: bool,
}

pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    if let Some(run) = args.stop {
        return states::stop(guest, run);
    }
    if args.last_failures {
        return terminal::json(&hooks::last_failures(guest));
    }
    let request: ApplyRequest = input::json_from_stdin()?;

    let lock = guest.lock()?;
    let mut stored = IdentityFile::read(guest)?;
    let identity = &stored.require_enrolled()?.identity;
    identity.check_is_own(guest)?;
    if !identity.is_of_machine(request.machine, guest) {
        let what = format!("this guest is {}, which is another machine", identity.id);
        return Err(Failure::new(what).hint("run `vagrant up`, or `devvm attach` again"));
    }
    let enrolled = set_up::write_files(guest, &mut stored)?;
    let salt_call = SaltCall::require()?;
    let prepare = || Minion::prepare(guest, &enrolled, salt_call);
    let minion = guest.is_live().then(prepare).transpose()?;
    // The states may restart the minion, and `guard` needs the lock to mend its files first.
    drop(lock);

    let applier = Applier {
        guest,
        stored: &stored,
        request: &request,
        minion: minion.as_ref(),
    };
    terminal::print(serde_json::json!(applier.apply(None)?))
}
