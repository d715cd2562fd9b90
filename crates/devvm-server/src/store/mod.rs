//! The database. All SQL is here, the same for SQLite and PostgreSQL,
//! a file to a table, as methods of a transaction.

mod challenges;
mod connect;
mod copy;
mod events;
mod fleet;
mod holds;
mod leases;
mod logins;
mod machines;
mod masters;
mod migrations;
mod page_sessions;
mod placements;
mod rotation;
mod service_keys;
mod tickets;
mod vms;

use std::ops::{Deref, DerefMut};
use std::str::FromStr;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::any::AnyRow;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, AnyPool, Row, Transaction};

pub use connect::describe;
pub use events::{Event, EventFilter};
pub use fleet::{PAGE_SIZE, Search, Show, Sort, Turnover};
pub use leases::LeaseClock;
pub use logins::LoginRecord;
pub use machines::MachineRecord;
pub use masters::MasterRecord;
pub use page_sessions::{PageGrant, Stage};
pub use placements::Trouble;
pub use service_keys::{KeyLife, KeyRecord};
pub use tickets::TicketRecord;
pub use vms::{Holder, VmRecord};

pub type Result<T> = sqlx::Result<T>;

pub struct Store {
    writer: AnyPool,
    readers: AnyPool,
    is_shared: bool,
    master: Arc<str>,
    probing: tokio::sync::Mutex<()>,
}

/// A transaction, and the name of this server's master. Dropped without `commit`, it changes nothing.
pub struct Tx(Held, Arc<str>);

/// Beginning and ending a transaction costs as much as two queries, so a lone statement has none.
enum Held {
    Alone(PoolConnection<Any>),
    Begun(Transaction<'static, Any>),
}

impl Deref for Held {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        match self {
            Self::Alone(connection) => connection,
            Self::Begun(transaction) => transaction,
        }
    }
}

impl DerefMut for Held {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        match self {
            Self::Alone(connection) => connection,
            Self::Begun(transaction) => transaction,
        }
    }
}

impl Store {
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

impl Tx {
    /// Returns once the changes are on the disk.
    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Held::Alone(_) => Ok(()),
            Held::Begun(transaction) => transaction.commit().await,
        }
    }
}

/// Reads columns into the types that they were written from.
trait Columns {
    fn maybe<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        name: &str,
    ) -> Result<Option<T>>;

    fn maybe_time(&self, name: &str) -> Result<Option<Timestamp>>;

    fn maybe_count(&self, name: &str) -> Result<Option<u32>>;

    fn parsed<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        name: &str,
    ) -> Result<T> {
        self.maybe(name)?.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
    }

    fn count(&self, name: &str) -> Result<u32> {
        self.maybe_count(name)?.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
    }

    fn time(&self, name: &str) -> Result<Timestamp> {
        self.maybe_time(name)?.ok_or_else(|| sqlx::Error::ColumnNotFound(name.to_owned()))
    }
}

impl Columns for AnyRow {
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

    fn maybe_count(&self, name: &str) -> Result<Option<u32>> {
        let number: Option<i64> = self.try_get(name)?;
        number.map(u32::try_from).transpose().map_err(sqlx::Error::decode)
    }
}

fn text(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}
