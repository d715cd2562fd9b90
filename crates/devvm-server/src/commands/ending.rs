//! The last step of the commands that remove VMs.

use devvm_client::admin::print_ended;
use devvm_local::Result;

use crate::app::Registry;
use crate::model::Operator;
use crate::vms::EndedVms;

/// Waits for the masters to drop the VMs' keys, and prints `counted` with their number.
pub async fn finish(
    registry: &Registry,
    operator: &Operator,
    ended: &EndedVms,
    counted: &str,
) -> Result<()> {
    let outcome = registry.admin.see_through(operator, ended, counted).await?;
    print_ended(&outcome, false)
}
