//! What the programs send each other: the bodies of the `/v1` routes, and the ticket. Readers
//! ignore fields that they do not know.

pub mod admin;
pub mod apply;
pub mod causes;
mod choices;
pub mod health;
mod hook;
mod logins;
mod machines;
mod minion_settings;
pub mod people;
mod problem;
pub mod report;
mod salt_installer;
pub mod sso;
pub mod state_run;
mod ticket;
mod vms;

use serde::{Deserialize, Serialize};

pub use self::choices::*;
pub use self::hook::*;
pub use self::logins::*;
pub use self::machines::*;
pub use self::minion_settings::*;
pub use self::problem::*;
pub use self::salt_installer::*;
pub use self::ticket::*;
pub use self::vms::*;

/// The most that a request's body may hold, in bytes.
pub const BODY_LIMIT: usize = 16 * 1024;

/// The answer of a route that has nothing to tell.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Done {}
