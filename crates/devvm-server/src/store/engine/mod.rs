//! Opening SQLite or PostgreSQL, and running a query on either.

mod connect;
mod connection;
mod error;
mod handles;
mod lane;
mod migrations;
mod postgres;
mod query;
mod row;
mod sqlite;

pub use self::connect::{FoundRegistry, Store};
pub use self::error::{Error, Result};
pub use self::handles::{Reader, Writer};
pub use self::lane::PAGE;
pub(super) use self::query::{Query, query};
pub(super) use self::row::{Row, Value, text};
pub use self::sqlite::empty_the_log;
