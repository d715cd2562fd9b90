//! A connection that is out of its pool, and how it goes back.

use std::sync::Arc;
use std::time::Duration;

use deadpool::managed::Object;
use futures_util::TryStreamExt;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Column, Either, Executor, PgConnection, Row as _, TypeInfo};
use tokio::time::timeout;

use super::opener::Opener;
use crate::store::engine::error::{Error, Result};
use crate::store::engine::query::{Query, QueryResult};
use crate::store::engine::row::{Row, Value};

pub(in crate::store) struct PostgresConnection {
    /// Taken only by `drop`.
    pooled: Option<Object<Opener>>,
    deadline: Duration,
    /// Whether a statement was sent and has had no answer.
    is_waiting: bool,
    is_in_transaction: bool,
}

impl PostgresConnection {
    pub(super) fn new(pooled: Object<Opener>, deadline: Duration) -> Self {
        Self {
            pooled: Some(pooled),
            deadline,
            is_waiting: false,
            is_in_transaction: false,
        }
    }

    pub async fn run(&mut self, query: Query) -> Result<QueryResult> {
        let mut statement = sqlx::query(AssertSqlSafe(query.sql)).persistent(query.is_repeated);
        for value in query.parameters {
            statement = match value {
                Value::Text(text) => statement.bind(text),
                Value::Number(number) => statement.bind(number),
                Value::Bytes(bytes) => statement.bind(bytes),
            };
        }
        let deadline = self.deadline;
        let answers = self.start()?.fetch_many(statement).try_collect::<Vec<_>>();
        let answers = timeout(deadline, answers).await?;
        self.is_waiting = false;

        let mut found = Vec::new();
        let mut changed = 0;
        for answer in answers? {
            match answer {
                Either::Left(done) => changed += done.rows_affected(),
                Either::Right(row) => found.push(row),
            }
        }
        let rows = from_postgres(&found)?;
        Ok(QueryResult { rows, changed })
    }

    pub async fn begin(&mut self, sql: &'static str) -> Result<()> {
        self.is_in_transaction = true;
        self.execute(sql).await
    }

    pub async fn commit(mut self) -> Result<()> {
        self.execute("COMMIT").await?;
        self.is_in_transaction = false;
        Ok(())
    }

    async fn execute(&mut self, sql: &'static str) -> Result<()> {
        let outcome = timeout(self.deadline, self.start()?.execute(sql)).await?;
        self.is_waiting = false;
        Ok(outcome.map(drop)?)
    }

    fn start(&mut self) -> Result<&mut PgConnection> {
        if std::mem::replace(&mut self.is_waiting, true) {
            return Err(Error::TimedOut);
        }
        Ok(self.pooled.as_mut().expect("only `drop` takes it"))
    }
}

impl Drop for PostgresConnection {
    fn drop(&mut self) {
        let Some(mut pooled) = self.pooled.take() else {
            return;
        };
        let close = |pooled| drop(Object::take(pooled));
        if self.is_waiting {
            close(pooled);
        } else if self.is_in_transaction {
            let deadline = self.deadline;
            tokio::spawn(async move {
                let rolled_back = timeout(deadline, pooled.execute("ROLLBACK")).await;
                if !matches!(rolled_back, Ok(Ok(_))) {
                    close(pooled);
                }
            });
        }
    }
}

fn from_postgres(found: &[PgRow]) -> sqlx::Result<Vec<Row>> {
    let columns = found.first().map(PgRow::columns).unwrap_or_default();
    let names = columns.iter().map(|column| column.name().to_owned());
    let names: Arc<[String]> = names.collect();
    let mut rows = Vec::new();
    for row in found {
        let mut values = Vec::new();
        for column in columns {
            let at = column.ordinal();
            values.push(match column.type_info().name() {
                "INT8" => Value::Number(row.try_get(at)?),
                "BYTEA" => Value::Bytes(row.try_get(at)?),
                _ => Value::Text(row.try_get(at)?),
            });
        }
        let names = names.clone();
        rows.push(Row { names, values });
    }
    Ok(rows)
}
