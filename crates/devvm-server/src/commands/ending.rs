//! What the commands that end trust have in common: their plan, and their last half.

use devvm_local::terminal::{self, Consent, count};
use devvm_local::{Context, Failure, Result};

use super::vm::print_vms;
use crate::app::Registry;
use crate::masters::Rotating;
use crate::model::Operator;
use crate::store::VmFilter;
use crate::vms::EndedVms;

/// A revocation is urgent, so a script is not asked. `what` completes "This revokes".
pub async fn agree_to_revoke(
    registry: &Registry,
    operator: &Operator,
    vms: VmFilter,
    what: &str,
    consent: &Consent,
) -> Result<bool> {
    if !consent.wants_plan() {
        return Ok(true);
    }
    let vms = registry.fleet.pages(operator, vms).all().await?;
    print_vms(&vms, false)?;
    terminal::note(format_args!(
        "This revokes {what}, and takes {} off the master until their owners log in and join again.",
        count(vms.len(), "VM")
    ));
    consent.confirm("Revoke it?")
}

/// Succeeds only once no master accepts the VMs' keys, and this one has been asked to cut them off
/// from jobs. `done` then stands before their number.
pub async fn finish(
    registry: &Registry,
    operator: &Operator,
    ended: &EndedVms,
    done: &str,
) -> Result<()> {
    let dropped = registry.vms.endings.see_through(operator, ended).await;
    // Also if another master is behind.
    let rotating = registry.reconciler.rotate_if_due().await;
    let vms = count(ended.count(), "VM");
    dropped.context(format_args!(
        "the end of {vms} is on record, but not yet on every master"
    ))?;
    terminal::note(format_args!("{done}: {}.", ended.count()));
    if ended.count() == 0 {
        return Ok(());
    }
    match rotating.context("their keys are off the master, but they can still read its jobs")? {
        Rotating::NotNeeded => {}
        Rotating::Asked => terminal::note(
            "The master has been asked for a new AES key, which cuts them off from jobs.",
        ),
        Rotating::Later => terminal::note(
            "Within a minute the server asks the master for a new AES key, which cuts them off from jobs.",
        ),
        Rotating::Never => Failure::new("they can read jobs until the master's AES key changes")
            .cause("`rotate_aes_key` is off, or the master's `cachedir` is not known")
            .hint("restart salt-master, which makes a new key")
            .warn(),
    }
    Ok(())
}
