//! TODO

mod health;
mod page;
mod scope;
mod turnover;
mod vm_filter;

pub use self::health::{Examined, HEALTHS, HealthRule, Tally};
pub use self::page::{HealthChoice, PAGE_SIZE, Search, Show, Sort};
pub use self::scope::Scope;
pub use self::turnover::Turnover;
pub use self::vm_filter::{OwnerFilter, States, VmFilter};
