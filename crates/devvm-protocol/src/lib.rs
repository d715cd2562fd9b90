//! What the devvm programs say to each other: ids, credentials and the `/v1` messages. Nothing here
//! reads a file or the network.
//!
//! Every type here is checked when it is parsed, so code that takes one need not check it again.

#[macro_use]
mod text;

pub mod aws;
mod credentials;
mod endpoint;
mod ids;
pub mod message;
#[cfg(feature = "openapi")]
mod openapi;

pub use aws::{Arn, AwsToken, Discovery, Principal, Region};
pub use credentials::*;
pub use endpoint::*;
pub use ids::*;
pub use message::{
    Code, Environment, Grain, HookTicket, MachineOptions, MinionChoices, MinionSettings, Problem,
    Ticket, admin, apply, causes, health, people, report, sso, state_run,
};
pub use text::redact::redact;
pub use text::{Invalid, Period, closest};
