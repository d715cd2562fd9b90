//! Who may do what. Each kind of credential has a file, in which it is issued, checked and ended.
//!
//! A check returns a proof value, such as `Owner`. Only this folder can make one, so a method that
//! takes one needs no check of its own.

mod access;
mod keys;
mod kinds;
mod logins;
mod oidc;
mod page_sessions;
mod people;
mod proofs;
mod rights;
mod rules;
mod status;
mod tickets;
mod vm_tokens;

pub use self::access::Access;
pub use self::keys::KeyTerms;
pub use self::kinds::FlowStep;
pub use self::oidc::Identity;
pub use self::page_sessions::{SESSION_LIFE, not_signed_in};
pub use self::proofs::{
    Admission, EnrolledVm, KeyHolder, LeavingOwner, Operator, Owner, Proof, SignedIn, UnrevokedKey,
    Visitor,
};
pub(crate) use self::rights::not_your_vm;
pub use self::status::{LoginState, Suspension};
