//! What the answers for an admin are worked out from.

use std::sync::Arc;

use devvm_protocol::Code;
use devvm_protocol::health::ListedVm;

use crate::clock::Clock;
use crate::fleet::Fleet;
use crate::identity::IdentityServices;
use crate::masters::Reconciler;
use crate::model::{Admin, Policy, Refusal, Result};
use crate::vms::Endings;

pub struct AdminServices {
    pub(crate) policy: Policy,
    pub(crate) clock: Clock,
    pub(crate) identity: Arc<IdentityServices>,
    pub(crate) reconciler: Arc<Reconciler>,
    pub(crate) endings: Endings,
    pub(crate) fleet: Arc<Fleet>,
}

/// An admin is no viewer, and gets only what a list of VMs shows.
pub(super) fn shown_to(admin: &Admin, mut vms: Vec<ListedVm>) -> Vec<ListedVm> {
    for vm in vms.iter_mut().filter(|_| !admin.is_operator()) {
        (vm.report, vm.next_step) = (None, None);
    }
    vms
}

/// Reads the `after` of a list.
pub(super) fn parse_after<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| bad_after())
}

pub(super) fn bad_after() -> Refusal {
    Refusal::new(
        Code::InvalidRequest,
        "`after` is no place in this list",
        "send the `next` of the page before",
    )
}
