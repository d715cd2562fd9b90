//! The two ways to hold the database. Every query is a method of one of them, so code that has only
//! a `Reader` cannot change anything.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, Transaction};

use super::Result;

pub struct Reader {
    connection: Connection,
    master: Arc<str>,
}

/// A transaction that holds the write lock. It can also do all that a `Reader` can. Dropped without
/// `commit`, it changes nothing.
pub struct Writer(Reader);

/// Beginning and ending a transaction costs as much as two queries, so a lone statement has none.
pub(super) enum Connection {
    Plain(PoolConnection<Any>),
    InTransaction(Transaction<'static, Any>),
}

impl Reader {
    pub(super) fn new(connection: Connection, master: Arc<str>) -> Self {
        Self { connection, master }
    }

    pub(super) fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.connection {
            Connection::Plain(connection) => connection,
            Connection::InTransaction(transaction) => transaction,
        }
    }

    /// The name of the master that this server looks after.
    pub(super) fn master(&self) -> &str {
        &self.master
    }
}

impl Writer {
    pub(super) fn new(transaction: Transaction<'static, Any>, master: Arc<str>) -> Self {
        Self(Reader::new(Connection::InTransaction(transaction), master))
    }

    /// Returns once the changes are on the disk.
    pub async fn commit(self) -> Result<()> {
        if let Connection::InTransaction(transaction) = self.0.connection {
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.0
    }
}
