//! The database. All SQL is here, a file to a table, as methods of a transaction.

mod challenges;
mod drift;
mod events;
mod holds;
mod leases;
mod logins;
mod machines;
mod rotation;
mod service_keys;
mod tickets;
mod vms;

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use devvm_local::Failure;
use jiff::Timestamp;
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteRow,
    SqliteSynchronous,
};
use sqlx::{Row, Sqlite, Transaction};

pub use events::{Event, EventFilter};
pub use leases::LeaseClock;
pub use logins::LoginRecord;
pub use machines::MachineRecord;
pub use service_keys::{KeyLife, KeyRecord};
pub use tickets::TicketRecord;
pub use vms::{Holder, VmRecord};

pub type Result<T> = sqlx::Result<T>;

pub struct Store {
    /// SQLite has one writer at a time. Queueing for one connection is fairer than its polling.
    writer: SqlitePool,
    readers: SqlitePool,
}

/// A transaction. Dropped without `commit`, it changes nothing.
pub struct Tx(Transaction<'static, Sqlite>);

impl Store {
    /// Opens an existing file, and brings its tables up to date.
    pub async fn open(path: &Path) -> devvm_local::Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Failure::new(format_args!("cannot open the database {}", path.display())).cause(cause)
        };
        let options = SqliteConnectOptions::new()
            .filename(path)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(10));
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let writer = pool(1).connect_with(options.clone()).await.map_err(|error| {
            failed(&error).hint("check `database` in server.toml, and who owns the file")
        })?;
        sqlx::migrate!().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => failed(&"a newer devvm-server wrote it")
                .hint("upgrade devvm-server; the database was left as it is"),
            other => failed(&other),
        })?;
        Ok(Self { writer, readers: pool(3).connect_lazy_with(options) })
    }

    pub async fn read(&self) -> Result<Tx> {
        self.readers.begin().await.map(Tx)
    }

    /// Takes the write lock at once, so that what the transaction reads stays true.
    pub async fn write(&self) -> Result<Tx> {
        self.writer.begin_with("BEGIN IMMEDIATE").await.map(Tx)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

impl Tx {
    /// Returns once the changes are on the disk.
    pub async fn commit(self) -> Result<()> {
        self.0.commit().await
    }
}

/// Reads columns into the types that they were written from.
trait Columns {
    fn maybe<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        name: &str,
    ) -> Result<Option<T>>;

    fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>>;

    fn parsed<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        name: &str,
    ) -> Result<T> {
        self.maybe(name)?.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
    }

    fn time(&self, name: &str) -> Result<Timestamp> {
        self.maybe_time(name)?.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
    }
}

impl Columns for SqliteRow {
    fn maybe<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        name: &str,
    ) -> Result<Option<T>> {
        let text: Option<&str> = self.try_get(name)?;
        text.map(str::parse).transpose().map_err(sqlx::Error::decode)
    }

    fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>> {
        let number: Option<i64> = self.try_get(name)?;
        number.map(Timestamp::from_millisecond).transpose().map_err(sqlx::Error::decode)
    }
}

fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}
