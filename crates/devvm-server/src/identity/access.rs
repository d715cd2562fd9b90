//! TODO

use std::sync::Arc;

use devvm_protocol::GroupName;
use devvm_protocol::message::Membership;

use super::kinds::{OidcState, Verifier};
use crate::ca::Sealer;
use crate::clock::Clock;
use crate::model::{Policy, Result};
use crate::store::Store;

pub struct Access {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) aws: Verifier,
    pub(super) oidc: OidcState,
}

impl Access {
    pub(crate) fn new(store: &Arc<Store>, policy: &Policy, clock: &Clock) -> Self {
        Self {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            aws: Verifier::new(),
            oidc: OidcState::new(),
        }
    }

    pub(super) fn sealer(&self) -> Sealer {
        Sealer::of(&self.policy.authorities())
    }

    pub fn membership(&self, group: &GroupName) -> Result<Membership> {
        let prefix = self.policy.group(group)?.prefix;
        Ok(Membership {
            server_id: self.policy.authorities().signing.server_id(),
            group: group.clone(),
            prefix,
        })
    }
}
