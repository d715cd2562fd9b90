//! Who may do what. Each kind of credential has a file, in which it is issued, checked and ended.
//!
//! A check returns a proof value, such as `Owner`. Only this folder can make one, so a method that
//! takes one needs no check of its own.

mod aws;
mod challenge;
mod logins;
mod page;
mod persons;
mod proofs;
mod rights;
mod service_keys;
mod tickets;
mod vm_tokens;

use std::sync::Arc;

use devvm_protocol::message::Membership;
use devvm_protocol::{Digest, GroupName};

pub use self::logins::LoginState;
pub use self::page::{SESSION_LIFE, not_signed_in};
pub use self::proofs::{
    Admission, AwsCaller, EnrolledVm, KeyHolder, Operator, Owner, Proof, UnrevokedKey, Visitor,
};
pub use self::service_keys::KeyTerms;

pub(super) use self::rights::not_your_vm;

use self::aws::Verifier;
use super::Result;
use super::policy::Policy;
use crate::clock::Clock;
use crate::store::Store;

pub struct Access {
    store: Arc<Store>,
    policy: Policy,
    clock: Clock,
    /// The pin of the server's CA.
    server_id: Digest,
    aws: Verifier,
}

impl Access {
    pub(super) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        server_id: Digest,
        ca_key: &[u8],
    ) -> Self {
        Self {
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            server_id,
            aws: Verifier::new(ca_key),
        }
    }

    pub(super) fn server_id(&self) -> Digest {
        self.server_id
    }

    pub fn membership(&self, group: &GroupName) -> Result<Membership> {
        let prefix = self.policy.group(group)?.prefix;
        Ok(Membership {
            server_id: self.server_id,
            group: group.clone(),
            prefix,
        })
    }
}
