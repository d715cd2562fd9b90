//! The commands `key`, `person` and `login`. Both `devvm admin` and `devvm-server` have them, each with
//! its own `Administration`.

mod ending;
pub mod key;
pub mod login;
mod output;
pub mod person;

pub use self::ending::print_ended;
pub use self::output::Format;
