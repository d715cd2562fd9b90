//! Writing to SQLite, with group commit.
//!
//! Writers take turns at one connection. Each turn is a savepoint inside one real transaction. The
//! first turn to finish queues the flush behind the turns that are waiting then, so they all share
//! its one commit. No writer hears of success before that commit is on the disk.

use std::sync::Arc;

use rusqlite::Connection;
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};
use tokio::time::timeout;

use super::file::DatabaseFile;
use super::statement::{on_blocking_thread, run, when_unlocked};
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::PATIENCE;
use crate::store::engine::query::{Query, QueryResult};

const SETTINGS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA journal_size_limit = 16000000;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA temp_store = MEMORY;";

pub(super) struct WriteQueue(Arc<Mutex<Batch>>);

/// The one connection that writes, and the turns that its open transaction holds.
struct Batch {
    file: Arc<DatabaseFile>,
    /// Opened by the first writer.
    connection: Option<Connection>,
    /// One for each turn that is finished, and not yet on the disk.
    waiting: Vec<oneshot::Sender<Result<()>>>,
}

/// One writer's part of the transaction. Dropped without `commit`, it is undone.
pub(in crate::store) struct SqliteWriter {
    batch: OwnedMutexGuard<Batch>,
    is_kept: bool,
}

impl WriteQueue {
    pub fn new(file: Arc<DatabaseFile>) -> Self {
        Self(Arc::new(Mutex::new(Batch {
            file,
            connection: None,
            waiting: Vec::new(),
        })))
    }

    pub async fn take_turn(&self) -> Result<SqliteWriter> {
        let mut batch = self.0.clone().lock_owned().await;
        let file = batch.file.clone();
        if batch.connection.is_none() {
            let file = file.clone();
            batch.connection = Some(on_blocking_thread(move || file.open(SETTINGS)).await?);
        }
        if batch.waiting.is_empty() {
            let batch = &mut *batch;
            file.watch(when_unlocked(move || batch.execute("BEGIN IMMEDIATE")).await)?;
        }
        if let Err(error) = file.watch(batch.execute("SAVEPOINT turn")) {
            batch.end(&Err(error.clone()));
            return Err(error);
        }
        Ok(SqliteWriter {
            batch,
            is_kept: false,
        })
    }

    /// Closing the last connection moves the write-ahead log into the database's file.
    pub async fn close(&self) {
        let mut batch = self.0.clone().lock_owned().await;
        let close = move || {
            batch.flush();
            batch.connection = None;
            Ok(())
        };
        let _ = on_blocking_thread(close).await;
    }
}

impl SqliteWriter {
    pub fn run(&mut self, query: &Query) -> Result<QueryResult> {
        let connection = self.batch.connection();
        if connection.is_autocommit() {
            return Err(rolled_back());
        }
        let outcome = self.batch.file.watch(run(connection, query));
        // After some errors, such as a full disk, SQLite has rolled the whole transaction back.
        if let Err(error) = &outcome
            && connection.is_autocommit()
        {
            self.batch.end(&Err(error.clone()));
        }
        outcome
    }

    pub async fn commit(mut self) -> Result<()> {
        self.batch.file.watch(self.batch.execute("RELEASE turn"))?;
        self.is_kept = true;
        let (tell, result) = oneshot::channel();
        if self.batch.waiting.is_empty() {
            // In a task of its own, the flush happens even if this caller gives up.
            tokio::spawn(flush(OwnedMutexGuard::mutex(&self.batch).clone()));
        }
        self.batch.waiting.push(tell);
        drop(self);
        let result = timeout(PATIENCE, result).await?;
        result.unwrap_or_else(|_| Err(rolled_back()))
    }
}

impl Drop for SqliteWriter {
    fn drop(&mut self) {
        if self.is_kept {
            return;
        }
        let batch = &mut self.batch;
        let spares_the_others = !batch.waiting.is_empty()
            && batch.execute("ROLLBACK TO turn").is_ok()
            && batch.execute("RELEASE turn").is_ok();
        if !spares_the_others {
            batch.end(&Err(rolled_back()));
        }
    }
}

async fn flush(batch: Arc<Mutex<Batch>>) {
    let mut batch = batch.lock_owned().await;
    tokio::task::spawn_blocking(move || batch.flush());
}

impl Batch {
    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("the first turn opens it")
    }

    fn execute(&self, sql: &str) -> rusqlite::Result<()> {
        self.connection().prepare_cached(sql)?.execute([]).map(drop)
    }

    /// This blocks.
    fn flush(&mut self) {
        if !self.waiting.is_empty() {
            let result = self.file.watch(self.execute("COMMIT"));
            self.end(&result);
        }
    }

    /// Leaves no transaction open, and tells each turn in it how it has ended.
    fn end(&mut self, result: &Result<()>) {
        if !self.connection().is_autocommit() && self.execute("ROLLBACK").is_err() {
            // Closing the connection rolls back too.
            self.connection = None;
        }
        for turn in self.waiting.drain(..) {
            let _ = turn.send(result.clone());
        }
    }
}

fn rolled_back() -> Error {
    Error::Other("the transaction was rolled back".to_owned())
}
