//! TODO

mod connect;
mod error;
mod handles;
mod lane;
mod migrations;
mod postgres;
mod query;
mod row;
mod sqlite;

pub use self::connect::{Found, Store};
pub use self::error::{Error, Result};
pub use self::handles::{Reader, Writer};
pub(super) use self::query::{Query, query};
pub(super) use self::row::{Row, Value, text};
pub use self::sqlite::empty_the_log;
