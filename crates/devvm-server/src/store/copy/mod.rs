//! Copying a whole registry, and merging two for a restore.

mod master_keys;
mod merge;
mod rows;

pub use self::master_keys::MasterKeys;
pub use self::merge::{Merged, merge};
