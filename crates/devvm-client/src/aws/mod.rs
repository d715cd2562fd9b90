//! The few things that devvm asks of AWS. Nothing here runs unless the user has asked for AWS.

mod api;
mod clock;
mod credentials;
mod discover;
mod ec2;
mod ecs;
mod endpoints;
mod environment;
mod instance;
mod profiles;
mod session;
mod signer;
mod sts;
mod transport;

use devvm_local::Result;

pub use self::discover::{Found, discover};
pub use self::instance::Tags;
pub use self::session::{Aws, Retries};
pub use self::sts::{Sts, Unverified};
use crate::http::BlockingRuntime;

/// Runs `work` for a caller that is not async.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    BlockingRuntime::new()?.block_on(work)
}
