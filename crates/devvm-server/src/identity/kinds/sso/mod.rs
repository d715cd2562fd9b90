//! Single sign-on: the flow by which a person signs in, their login, and the rechecks that follow.

mod flows;
mod rechecks;
mod sign_ins;

pub use self::flows::{FlowStep, SignedIn, SsoFlows};
pub(in crate::identity) use self::rechecks::RECHECKS_AT_ONCE;
pub use self::sign_ins::SignIns;
