//! TODO

mod actor;
mod cause;
mod claims;
mod login;
mod owner;
mod policy;
mod refusal;
mod vm;

pub use self::actor::Actor;
pub(crate) use self::actor::{Name, Who};
pub use self::cause::{Cause, Reason};
pub use self::claims::Claims;
pub use self::login::{LoginOrigin, LoginRecord};
pub use self::owner::Somebody;
pub(crate) use self::policy::Policy;
pub(crate) use self::refusal::known_vm;
pub use self::refusal::{Refusal, Result};
pub use self::vm::{Holder, Ownership, Sponsor, VmRecord};
