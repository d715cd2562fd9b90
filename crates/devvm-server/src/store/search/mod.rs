//! Questions about many VMs: their health, and choosing, counting and sorting them.

mod health;
mod noted_health;
mod page;
mod turnover;
mod vm_filter;

pub use self::health::{HEALTHS, HealthRule, VmHealth};
pub use self::noted_health::VmCount;
pub use self::page::{HealthChoice, PAGE_SIZE, Search, Show, Sort};
pub use self::turnover::Turnover;
pub use self::vm_filter::{OwnerFilter, States, VmFilter};
