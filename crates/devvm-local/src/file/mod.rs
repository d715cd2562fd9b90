//! Files: reading, locking, and writing them so that a crash leaves none half written.

mod batch;
mod busy;
mod single;

pub use self::batch::Drafts;
pub use self::single::*;
