//! Revoking a key or a login, and removing a person: the plan, the question and the outcome.

use devvm_local::terminal::{self, Consent};
use devvm_local::vm_table::print_vms;
use devvm_local::{Failure, Result};
use devvm_protocol::admin::{Ended, Target};

use super::output::print_outcome;
use crate::server::Administration;

pub(super) fn end(
    server: &impl Administration,
    mut target: Target,
    consent: &Consent,
    json: bool,
) -> Result<()> {
    let is_removal = matches!(target, Target::Person(_));
    // A revocation is urgent, so a script is not asked.
    if is_removal || consent.wants_plan() {
        let plan = server.plan(&target)?;
        if !json {
            print_vms(&plan.vms, false)?;
        }
        print_outcome(&plan, &plan.notes, json && consent.is_dry_run())?;
        let question = match is_removal {
            true => format!("Remove {}?", terminal::sanitize(&plan.what)),
            false => "Revoke it?".to_owned(),
        };
        if !consent.confirm(&question)? {
            return Ok(());
        }
        target = plan.target;
    }
    print_ended(&server.end(&target)?, json)
}

pub fn print_ended(ended: &Ended, json: bool) -> Result<()> {
    print_outcome(ended, &ended.notes, json)?;
    if ended.can_read_jobs {
        Failure::new("they can read jobs until the master's AES key changes")
            .cause("`rotate_aes_key` is off, or the master's `cachedir` is not known")
            .hint("restart salt-master, which makes a new key")
            .warn();
    }
    Ok(())
}
