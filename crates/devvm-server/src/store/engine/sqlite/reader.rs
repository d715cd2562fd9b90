//! Reading from SQLite, which never waits for a writer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use deadpool::managed::{Manager, Metrics, Object, RecycleError, RecycleResult};
use rusqlite::Connection;
use tokio::time::timeout;

use super::file::DatabaseFile;
use super::statement::{on_blocking_thread, run, when_unlocked};
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::Lane;
use crate::store::engine::query::{Query, QueryResult};

/// A scan looks at its deadline after this many of SQLite's own steps.
const STEPS_BETWEEN_LOOKS: i32 = 100_000;

pub(in crate::store) struct SqliteReader {
    connection: Object<Opener>,
    file: Arc<DatabaseFile>,
    lane: Lane,
}

impl SqliteReader {
    pub(super) fn new(connection: Object<Opener>, file: Arc<DatabaseFile>, lane: Lane) -> Self {
        Self {
            connection,
            file,
            lane,
        }
    }

    pub async fn run(&mut self, query: Query) -> Result<QueryResult> {
        let limit = self.lane.deadline();
        if self.lane == Lane::Requests {
            let outcome = when_unlocked(|| run(&locked(&self.connection), &query));
            return self.file.watch(timeout(limit, outcome).await?);
        }
        let connection = Arc::clone(&self.connection);
        let file = self.file.clone();
        let deadline = Instant::now() + limit;
        let scan = move || {
            let mut connection = locked(&connection);
            let is_late = move || Instant::now() > deadline;
            connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_late))?;
            connection.busy_timeout(limit)?;
            file.watch(run(&connection, &query))
        };
        timeout(limit, on_blocking_thread(scan)).await?
    }
}

pub(super) struct Opener(pub Arc<DatabaseFile>);

impl Manager for Opener {
    /// Shared with the blocking thread, which may outlast its caller.
    type Type = Arc<Mutex<Connection>>;
    type Error = Error;

    async fn create(&self) -> Result<Self::Type> {
        let file = self.0.clone();
        let connection = on_blocking_thread(move || file.open("PRAGMA query_only = ON")).await?;
        Ok(Arc::new(Mutex::new(connection)))
    }

    async fn recycle(&self, connection: &mut Self::Type, _: &Metrics) -> RecycleResult<Error> {
        match connection.try_lock() {
            Ok(connection) if connection.is_autocommit() => Ok(()),
            _ => Err(RecycleError::message("it is still in a scan or a snapshot")),
        }
    }
}

fn locked(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}
