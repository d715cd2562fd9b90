//! AWS's names and tokens, and the discovery strings that find machines there.

mod arn;
mod discovery;
mod region;
mod token;

pub use arn::{Arn, Principal};
pub use discovery::{Discovery, parse_endpoint};
pub use region::{COMMERCIAL, Partition, Region};
pub use token::{AUDIENCE_HEADER, AwsToken};
