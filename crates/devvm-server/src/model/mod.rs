//! The records that the rules work on, who acts on them, and how a request is refused. Nothing here
//! does I/O.

mod actor;
mod admin;
mod cause;
mod claims;
mod credential;
mod fleet_cause;
mod login;
mod login_origin;
mod machine;
mod operator;
mod owner;
mod owner_id;
mod person;
mod policy;
mod refusal;
mod service_key;
mod sign_in;
mod vm;

pub use self::actor::Actor;
pub(crate) use self::actor::{Name, Who};
pub use self::admin::Admin;
pub use self::cause::{Cause, Reason};
pub use self::claims::{Claims, PersonClaims};
pub use self::credential::Credential;
pub use self::fleet_cause::FleetCause;
pub use self::login::LoginRecord;
pub use self::login_origin::{GroupAccess, LoginOrigin, Suspension, is_verified};
pub use self::machine::MachineRecord;
pub use self::operator::Operator;
pub use self::owner::Owner;
pub use self::owner_id::OwnerId;
pub use self::person::{PersonId, PersonKind, PersonRecord};
pub(crate) use self::policy::Policy;
pub(crate) use self::refusal::TRY_AGAIN;
pub use self::refusal::{Refusal, Result};
pub use self::service_key::{KeyRecord, KeyValidity};
pub use self::sign_in::SignInStatus;
pub use self::vm::{Ownership, VmRecord};
