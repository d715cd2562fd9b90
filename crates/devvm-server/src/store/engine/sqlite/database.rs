//! One SQLite file, with its pools of connections.

use std::path::Path;
use std::sync::Arc;

use deadpool::managed::{Pool, QueueMode};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::time::timeout;

use super::file::DatabaseFile;
use super::reader::{self, SqliteReader};
use super::writer::{SqliteWriter, WriteQueue};
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::{Lane, PATIENCE};

pub(in crate::store) struct Sqlite {
    file: Arc<DatabaseFile>,
    readers: [Pool<reader::Opener>; 3],
    writers: WriteQueue,
}

impl Sqlite {
    pub fn new(path: &Path) -> Result<Self> {
        let file = Arc::new(DatabaseFile::find(path)?);
        let pool = |lane: Lane| {
            let builder = Pool::builder(reader::Opener(file.clone()));
            // The connection that was used last has the pages that are needed next.
            let builder = builder.queue_mode(QueueMode::Lifo);
            let pool = builder.max_size(lane.connections()).build();
            pool.expect("it needs no runtime")
        };
        Ok(Self {
            readers: Lane::ALL.map(pool),
            writers: WriteQueue::new(file.clone()),
            file,
        })
    }

    pub async fn read(&self, lane: Lane) -> Result<SqliteReader> {
        let connection = timeout(lane.deadline(), self.readers[lane as usize].get()).await??;
        Ok(SqliteReader::new(connection, self.file.clone(), lane))
    }

    pub async fn write(&self) -> Result<SqliteWriter> {
        timeout(PATIENCE, self.writers.take_turn()).await?
    }

    /// Whether the file has any contents. Opening an empty one would delete its write-ahead log.
    pub fn is_blank(&self) -> Result<bool> {
        self.file.is_blank()
    }

    pub fn check_file(&self) -> Result<()> {
        self.file.check()
    }

    pub async fn connect_for_migrations(&self) -> Result<sqlx::SqliteConnection> {
        let options = SqliteConnectOptions::new().filename(self.file.path());
        Ok(options.busy_timeout(PATIENCE).connect().await?)
    }

    pub async fn close(&self) {
        self.readers.iter().for_each(Pool::close);
        let _ = timeout(PATIENCE, self.writers.close()).await;
    }
}

/// Moves all that a database's write-ahead log holds into its file, so that the file alone is whole.
/// This blocks.
pub fn empty_the_log(path: &Path) -> Result<()> {
    let connection = DatabaseFile::find(path)?.open("")?;
    let is_busy = |row: &rusqlite::Row| row.get(0);
    match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], is_busy)? {
        true => Err(Error::Other("another program is using it".to_owned())),
        false => Ok(()),
    }
}
