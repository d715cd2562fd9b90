//! TODO

mod batches;
mod quota;
mod states;

pub(super) use self::batches::Job;
pub(crate) use self::states::lapse_at;
pub(super) use self::states::{Agent, Join};
