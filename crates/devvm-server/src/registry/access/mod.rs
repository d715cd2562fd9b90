//! Who may do what. Each kind of credential has a file, in which it is issued, checked and ended.
//!
//! A check returns a proof value, such as `Owner`. Only this folder can make one, so a method that
//! takes one needs no check of its own.

mod aws;
mod challenge;
mod id_tokens;
mod login_state;
mod logins;
mod oidc;
mod page;
mod persons;
mod proofs;
mod rechecks;
mod rights;
mod rules;
mod service_keys;
mod sign_ins;
mod sso;
mod tickets;
mod vm_tokens;

use std::sync::Arc;

use devvm_protocol::GroupName;
use devvm_protocol::message::Membership;

pub use self::login_state::{LoginState, Suspension};
pub use self::page::{SESSION_LIFE, not_signed_in};
pub use self::proofs::{
    Admission, AwsCaller, EnrolledVm, JobCaller, KeyHolder, LeavingOwner, Operator, Owner, Proof,
    SignedIn, UnrevokedKey, Visitor,
};
pub use self::service_keys::KeyTerms;
pub use self::sso::FlowStep;

pub(super) use self::rights::not_your_vm;

use self::aws::Verifier;
use self::oidc::OidcState;
use super::Result;
use super::policy::Policy;
use super::sealing::Sealer;
use crate::clock::Clock;
use crate::store::Store;

pub struct Access {
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    aws: Verifier,
    oidc: OidcState,
}

impl Access {
    pub(super) fn new(store: &Arc<Store>, policy: &Policy, clock: &Clock) -> Self {
        Self {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            aws: Verifier::new(),
            oidc: OidcState::new(),
        }
    }

    fn sealer(&self) -> Sealer {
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
