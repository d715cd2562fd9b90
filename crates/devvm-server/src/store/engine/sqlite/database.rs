//! One SQLite file, with its pools of connections.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use deadpool::managed::{Pool, QueueMode};
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode};
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::time::{sleep, timeout};

use super::file::DatabaseFile;
use super::reader::{self, Reader};
use super::writer::{Turn, WriteQueue};
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::{Lane, PATIENCE};
use crate::store::engine::query::{Outcome, Query};
use crate::store::engine::row::{Row, Value};

/// How often to try for a lock that another process holds.
const TRY_EVERY: Duration = Duration::from_millis(1);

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

    pub async fn read(&self, lane: Lane) -> Result<Reader> {
        let connection = timeout(lane.deadline(), self.readers[lane as usize].get()).await??;
        Ok(Reader::new(connection, self.file.clone(), lane))
    }

    pub async fn write(&self) -> Result<Turn> {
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

/// Repeats `attempt` for as long as another process has the database locked.
pub(super) async fn when_unlocked<T>(
    mut attempt: impl FnMut() -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    loop {
        match attempt() {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {}
            outcome => return outcome,
        }
        sleep(TRY_EVERY).await;
    }
}

pub(super) async fn on_blocking_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.map_err(|panic| Error::Other(panic.to_string()))?
}

pub(super) fn run(connection: &Connection, query: &Query) -> rusqlite::Result<Outcome> {
    // SQLite numbers `$2` by where it first appears, and `?2` as 2.
    let sql = query.sql.replace('$', "?");
    let mut statement = connection.prepare_cached(&sql)?;
    for (position, value) in query.parameters.iter().enumerate() {
        let value = ToSqlOutput::Borrowed(to_sqlite(value));
        statement.raw_bind_parameter(position + 1, value)?;
    }
    let names = statement.column_names().map(str::to_owned);
    let names: Arc<[String]> = names.collect();

    let mut rows = Vec::new();
    let mut found = statement.raw_query();
    while let Some(row) = found.next()? {
        let values = (0..names.len()).map(|column| row.get_ref(column).and_then(from_sqlite));
        rows.push(Row {
            values: values.collect::<rusqlite::Result<_>>()?,
            names: names.clone(),
        });
    }
    drop(found);
    if !query.is_repeated {
        statement.discard();
    }
    Ok(Outcome {
        rows,
        changed: connection.changes(),
    })
}

fn to_sqlite(value: &Value) -> ValueRef<'_> {
    match value {
        Value::Text(Some(text)) => text.as_str().into(),
        Value::Number(Some(number)) => ValueRef::Integer(*number),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
        Value::Text(None) | Value::Number(None) => ValueRef::Null,
    }
}

fn from_sqlite(value: ValueRef) -> rusqlite::Result<Value> {
    Ok(match value {
        ValueRef::Null => Value::Text(None),
        ValueRef::Integer(number) => number.into(),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.to_vec()),
        ValueRef::Text(_) | ValueRef::Real(_) => value.as_str()?.into(),
    })
}
