//! Answers to questions, each limited to what its proof value may see.

mod causes;
mod chore_board;
mod counts;
mod diagnosis;
mod groups;
mod health;
mod health_history;
mod history;
mod lists;
mod monitoring;
mod one_vm;
mod page;
mod selection;
mod service;
mod warnings;

pub use self::counts::FleetCounts;
pub use self::history::{TrailPage, TrailSearch};
pub use self::monitoring::Totals;
pub use self::one_vm::OneVm;
pub use self::page::{Day, FleetPage};
pub use self::selection::{Selection, VmPages};
pub use self::service::Fleet;
