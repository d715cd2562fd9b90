//! SQLite, called directly.
//!
//! A statement that touches a few rows takes microseconds, far less than handing it to another
//! thread and back. So it runs on the caller's thread. Scans and commits, which can take long, run
//! on a blocking thread, and nothing ever sleeps on the caller's thread for a lock.

mod database;
mod file;
mod reader;
mod statement;
mod writer;

pub(in crate::store) use self::database::Sqlite;
pub use self::database::empty_the_log;
pub(in crate::store) use self::reader::SqliteReader;
pub(in crate::store) use self::writer::SqliteWriter;
