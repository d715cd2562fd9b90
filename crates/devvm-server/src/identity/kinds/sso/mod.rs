//! Single sign-on: the flow by which a person signs in, their login, and the rechecks that follow.

mod expiry;
mod flows;
mod rechecks;
mod sign_ins;
mod verdict;

pub use self::flows::{FlowStep, SignedIn, SsoFlows};
pub use self::rechecks::RECHECKS_AT_ONCE;
pub use self::sign_ins::SignIns;
