//! A connection to either database, and running a query on it.

use super::error::{Error, Result};
use super::postgres::PostgresConnection;
use super::query::{Query, QueryResult};
use super::row::Row;
use super::sqlite::{SqliteReader, SqliteWriter};

pub(in crate::store) enum Connection {
    SqliteReader(SqliteReader),
    SqliteWriter(SqliteWriter),
    Postgres(PostgresConnection),
}

impl Connection {
    /// Every statement comes through here, and ends within its connection's deadline.
    pub async fn run(&mut self, query: Query) -> Result<QueryResult> {
        // SQLite mostly answers without waiting, so a long loop would keep its thread to itself.
        tokio::task::consume_budget().await;
        match self {
            Self::SqliteReader(reader) => reader.run(query).await,
            Self::SqliteWriter(turn) => turn.run(&query),
            Self::Postgres(connection) => connection.run(query).await,
        }
    }
}

/// A query, with the function that reads each of its rows.
pub(in crate::store) struct Mapped<F>(Query, F);

impl Query {
    pub fn try_map<T, F: FnMut(Row) -> Result<T>>(self, read: F) -> Mapped<F> {
        Mapped(self, read)
    }

    /// Returns how many rows the statement changed.
    pub async fn execute(self, connection: &mut Connection) -> Result<u64> {
        Ok(connection.run(self).await?.changed)
    }

    pub async fn fetch_all(self, connection: &mut Connection) -> Result<Vec<Row>> {
        Ok(connection.run(self).await?.rows)
    }

    /// For a query that finds one row at most.
    pub async fn fetch_optional(self, connection: &mut Connection) -> Result<Option<Row>> {
        Ok(self.fetch_all(connection).await?.pop())
    }

    pub async fn fetch_one(self, connection: &mut Connection) -> Result<Row> {
        let row = self.fetch_optional(connection).await?;
        row.ok_or(Error::Missing("row"))
    }
}

impl<T, F: FnMut(Row) -> Result<T>> Mapped<F> {
    pub async fn fetch_all(self, connection: &mut Connection) -> Result<Vec<T>> {
        let rows = self.0.fetch_all(connection).await?;
        rows.into_iter().map(self.1).collect()
    }

    pub async fn fetch_optional(self, connection: &mut Connection) -> Result<Option<T>> {
        let row = self.0.fetch_optional(connection).await?;
        row.map(self.1).transpose()
    }

    pub async fn fetch_one(mut self, connection: &mut Connection) -> Result<T> {
        (self.1)(self.0.fetch_one(connection).await?)
    }
}
