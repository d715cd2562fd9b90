//! Answers to questions, each limited to what its proof value may see.

mod census;
mod chore_board;
mod diagnosis;
mod history;
mod lists;
mod monitoring;
mod one_vm;
mod page;
mod people;
mod selection;
mod warnings;

pub use self::census::Census;
pub use self::history::{TrailPage, in_words};
pub use self::lists::Reports;
pub use self::monitoring::Totals;
pub use self::one_vm::OneVm;
pub use self::page::{Day, Fleet};
pub use self::people::Profile;
pub use self::selection::Selection;
