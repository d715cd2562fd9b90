//! Results go to standard output, and progress and notes to standard error. Text from elsewhere is
//! escaped, so that it cannot control the terminal.

mod consent;
mod listing;
mod output;
mod words;

pub use self::consent::{Consent, is_interactive};
pub use self::listing::{Listing, table};
pub use self::output::{json, print, print_part, say, step};
pub use self::words::{age, count, minute, name, or_dash, span, yes_or_no};
pub use crate::message::{note, sanitize};
