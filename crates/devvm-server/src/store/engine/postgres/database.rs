//! One PostgreSQL database, with its pools of connections.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use deadpool::managed::{Pool, QueueMode};
use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, PgConnection};
use tokio::time::timeout;
use url::Url;

use super::connection::PostgresConnection;
use super::opener::{CHECK_LIMIT, Opener};
use super::options;
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::{Lane, PATIENCE};

/// While PostgreSQL is down, as for a restart, a request tries for 3 s before it fails.
const RETRIES: ConstantBuilder = ConstantBuilder::new()
    .with_delay(Duration::from_millis(250))
    .with_max_times(12);
/// Writers take turns anyway. With two, the next one is ready when the lock is free.
const WRITERS: usize = 2;

pub(in crate::store) struct Postgres {
    options: PgConnectOptions,
    readers: [Pool<Opener>; 3],
    writers: Pool<Opener>,
}

impl Postgres {
    pub fn new(url: &Url) -> devvm_local::Result<Self> {
        let options = options::from_url(url)?;
        let pool = |size, deadline| {
            let options = options.clone();
            let builder = Pool::builder(Opener { options, deadline });
            let pool = builder.queue_mode(QueueMode::Lifo).max_size(size).build();
            pool.expect("it needs no runtime")
        };
        Ok(Self {
            readers: Lane::ALL.map(|lane| pool(lane.connections(), lane.deadline())),
            writers: pool(WRITERS, PATIENCE),
            options,
        })
    }

    pub async fn read(&self, lane: Lane) -> Result<PostgresConnection> {
        take_from(&self.readers[lane as usize]).await
    }

    pub async fn write(&self) -> Result<PostgresConnection> {
        let mut connection = take_from(&self.writers).await?;
        let begin =
            "BEGIN ISOLATION LEVEL READ COMMITTED; LOCK TABLE lease_clock IN EXCLUSIVE MODE";
        connection.begin(begin).await?;
        Ok(connection)
    }

    pub async fn connect_for_migrations(&self) -> Result<PgConnection> {
        Ok(timeout(PATIENCE, self.options.connect()).await??)
    }

    pub async fn close(&self) {
        for pool in self.readers.iter().chain([&self.writers]) {
            // PostgreSQL may log a connection that just ends as a fault.
            for idle in pool.retain(|_, _| false).removed {
                let _ = timeout(CHECK_LIMIT, sqlx::Connection::close(idle)).await;
            }
            pool.close();
        }
    }
}

async fn take_from(pool: &Pool<Opener>) -> Result<PostgresConnection> {
    let deadline = pool.manager().deadline;
    let take = async || Ok(pool.get().await?);
    let may_pass = |error: &Error| matches!(error, Error::Unreachable(_) | Error::ReadOnly);
    let connection = timeout(deadline, take.retry(RETRIES).when(may_pass)).await??;
    Ok(PostgresConnection::new(connection, deadline))
}
