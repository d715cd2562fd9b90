//! One PostgreSQL database, with its pools of connections.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use deadpool::managed::{Manager, Metrics, Pool, QueueMode, RecycleResult};
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, PgConnection, Row};
use tokio::time::timeout;
use url::Url;

use super::connection::Connection;
use super::options;
use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::{Lane, PATIENCE};

/// While PostgreSQL is down, as for a restart, a request tries for 3 s before it fails.
const RETRIES: ConstantBuilder = ConstantBuilder::new()
    .with_delay(Duration::from_millis(250))
    .with_max_times(12);
/// An idle connection that takes longer than this to answer is replaced.
const CHECK_LIMIT: Duration = Duration::from_secs(1);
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

    pub async fn read(&self, lane: Lane) -> Result<Connection> {
        take_from(&self.readers[lane as usize]).await
    }

    pub async fn write(&self) -> Result<Connection> {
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

async fn take_from(pool: &Pool<Opener>) -> Result<Connection> {
    let deadline = pool.manager().deadline;
    let take = async || Ok(pool.get().await?);
    let may_pass = |error: &Error| matches!(error, Error::Unreachable(_) | Error::ReadOnly);
    let connection = timeout(deadline, take.retry(RETRIES).when(may_pass)).await??;
    Ok(Connection::new(connection, deadline))
}

pub(super) struct Opener {
    options: PgConnectOptions,
    deadline: Duration,
}

impl Manager for Opener {
    type Type = PgConnection;
    type Error = Error;

    async fn create(&self) -> Result<PgConnection> {
        // PostgreSQL keeps these deadlines too, for a server that freezes with the write lock.
        let settings = format!(
            "SET statement_timeout = {}; SET idle_in_transaction_session_timeout = '20s'",
            self.deadline.as_millis()
        );
        let open = async {
            let mut connection = self.options.connect().await?;
            let settings = sqlx::raw_sql(AssertSqlSafe(settings));
            settings.execute(&mut connection).await?;
            check_takes_writes(&mut connection).await?;
            Ok(connection)
        };
        timeout(PATIENCE, open).await?
    }

    async fn recycle(&self, connection: &mut PgConnection, _: &Metrics) -> RecycleResult<Error> {
        let verdict = timeout(CHECK_LIMIT, check_takes_writes(connection)).await;
        Ok(verdict.map_err(Error::from)??)
    }
}

/// Readers are held to this too, since a standby may be behind.
async fn check_takes_writes(connection: &mut PgConnection) -> Result<()> {
    let show = sqlx::raw_sql("SHOW transaction_read_only");
    match show.fetch_one(connection).await?.try_get(0)? {
        "off" => Ok(()),
        _ => Err(Error::ReadOnly),
    }
}
