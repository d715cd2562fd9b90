//! The two ways to hold the database. Every query is a method of one of them, so code that has only
//! a `Reader` cannot change anything.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use super::connection::Connection;
use super::error::Result;

/// Longer than a writer in another process waits between two tries for the lock.
const PAUSE: Duration = Duration::from_millis(3);

pub struct Reader {
    connection: Connection,
    master: Arc<str>,
}

/// A transaction that holds the write lock. It can also do all that a `Reader` can. Dropped without
/// `commit`, it changes nothing.
pub struct Writer(Reader);

impl Reader {
    pub(in crate::store) fn new(connection: Connection, master: Arc<str>) -> Self {
        Self { connection, master }
    }

    pub(in crate::store) fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    /// The name of the master that this server looks after.
    pub(in crate::store) fn master(&self) -> &str {
        &self.master
    }
}

impl Writer {
    pub(in crate::store) fn new(connection: Connection, master: Arc<str>) -> Self {
        Self(Reader::new(connection, master))
    }

    /// Returns once the changes are on the disk.
    pub async fn commit(self) -> Result<()> {
        match self.0.connection {
            Connection::SqliteWriter(turn) => turn.commit().await,
            Connection::Postgres(connection) => connection.commit().await,
            Connection::SqliteReader(_) => unreachable!("`Store::write` gives no reader"),
        }
    }

    /// `commit` for one batch of bulk work. It then pauses, so that a writer in another process gets
    /// the lock before the next batch does.
    pub async fn commit_batch(self) -> Result<()> {
        self.commit().await?;
        tokio::time::sleep(PAUSE).await;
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
