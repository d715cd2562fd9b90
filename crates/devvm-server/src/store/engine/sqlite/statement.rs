//! Running one statement on a SQLite connection.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode};
use tokio::time::sleep;

use crate::store::engine::error::{Error, Result};
use crate::store::engine::query::{Query, QueryResult};
use crate::store::engine::row::{Row, Value};

/// How often to try for a lock that another process holds.
const TRY_EVERY: Duration = Duration::from_millis(1);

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

pub(super) fn run(connection: &Connection, query: &Query) -> rusqlite::Result<QueryResult> {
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
    Ok(QueryResult {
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
