//! Questions about many VMs: their health, and choosing, counting and sorting them.

mod health;
mod page;
mod turnover;
mod vm_filter;

pub use self::health::{HEALTHS, HealthRule, VmCount, VmHealth};
pub use self::page::{HealthChoice, PAGE_SIZE, Search, Show, Sort};
pub use self::turnover::Turnover;
pub use self::vm_filter::{OwnerFilter, States, VmFilter};
