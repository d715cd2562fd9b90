//! Opening SQLite or PostgreSQL, and beginning to read or write, which each does in its own way.

use std::sync::Arc;
use std::time::Duration;

use devvm_local::Failure;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::MigrateError;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool, ConnectOptions, Connection as _, Executor};
use tokio::sync::Mutex;

use super::handles::Connection;
use super::{Error, Reader, Result, Writer, migrations};
use crate::settings::Database;

/// Less than a client waits, so that it gets our error and not its own time-out.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long PostgreSQL may be down, as for a restart, before a request fails.
const GRACE: Duration = Duration::from_secs(3);

pub struct Store {
    writers: AnyPool,
    readers: AnyPool,
    /// Whether other servers may use it too, which means that it is PostgreSQL.
    is_shared: bool,
    master: Arc<str>,
    probing: Mutex<()>,
}

impl Store {
    /// Opens an existing database, and brings its tables up to date. `master` is the one that this
    /// server applies the registry to.
    pub async fn open(database: &Database, master: &str) -> devvm_local::Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Failure::new(format_args!("cannot open the database {database}")).cause(cause)
        };
        let unreachable = |error: Error| {
            failed(&error).hint(match database {
                Database::Sqlite(_) => "check `database` in server.toml, and who owns the file",
                Database::Postgres(_) => {
                    "check that PostgreSQL runs, and the URL with its password"
                }
            })
        };
        sqlx::any::install_default_drivers();
        let options = AnyConnectOptions::from_url(&database.url()?);
        let options = options.map_err(|error| unreachable(error.into()))?;
        let is_shared = database.is_shared();
        // Writers take turns anyway. Queueing for a connection is fairer than SQLite's polling.
        let most_writers = if is_shared { 2 } else { 1 };
        let store = Self {
            writers: pool(database, options.clone(), most_writers),
            readers: pool(database, options, 3),
            is_shared,
            master: master.into(),
            probing: Mutex::default(),
        };
        store.writable_connection().await.map_err(unreachable)?;
        migrations::all()
            .run(&store.writers)
            .await
            .map_err(|error| match error {
                MigrateError::VersionMissing(_) => failed(&"a newer devvm-server wrote it")
                    .hint("upgrade devvm-server; the database was left as it is"),
                MigrateError::VersionMismatch(_) => {
                    failed(&"its tables are not those of any release")
                        .hint("restore it from a backup")
                }
                other => failed(&other).hint("check that its user may make tables"),
            })?;
        if !is_shared {
            // After the migrations, since it writes, and a database that is refused must stay as it
            // is.
            let switched = store.writers.execute("PRAGMA journal_mode = WAL").await;
            switched.map_err(|error| unreachable(error.into()))?;
        }
        Ok(store)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
    }

    /// Each query sees the latest commit.
    pub async fn read(&self) -> Result<Reader> {
        let connection = self.unless_down(self.readers.acquire()).await?;
        Ok(Reader::new(
            Connection::Plain(connection),
            self.master.clone(),
        ))
    }

    /// Sees the database as of its first query, however long it lasts.
    pub async fn snapshot(&self) -> Result<Reader> {
        let begin = if self.is_shared {
            "BEGIN ISOLATION LEVEL REPEATABLE READ"
        } else {
            "BEGIN"
        };
        let transaction = self.unless_down(self.readers.begin_with(begin)).await?;
        Ok(Reader::new(
            Connection::InTransaction(transaction),
            self.master.clone(),
        ))
    }

    /// Takes the one write lock of all servers at once, so that what the transaction reads stays
    /// true.
    pub async fn write(&self) -> Result<Writer> {
        let transaction = if self.is_shared {
            let begin = self
                .writers
                .begin_with("BEGIN ISOLATION LEVEL READ COMMITTED");
            let mut transaction = self.unless_down(begin).await?;
            transaction
                .execute("LOCK TABLE lease_clock IN EXCLUSIVE MODE")
                .await?;
            transaction
        } else {
            self.writers.begin_with("BEGIN IMMEDIATE").await?
        };
        Ok(Writer::new(transaction, self.master.clone()))
    }

    /// For one statement that needs nothing read first. It commits by itself.
    pub(super) async fn writable_connection(&self) -> Result<PoolConnection<Any>> {
        self.unless_down(self.writers.acquire()).await
    }

    pub(super) fn master(&self) -> &str {
        &self.master
    }

    /// A pool retries a refused connection until its patience ends, and then reports only a
    /// time-out. So after a while this also connects directly, to fail sooner and with the real
    /// cause.
    async fn unless_down<T>(&self, from_pool: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        if !self.is_shared {
            return Ok(from_pool.await?);
        }
        let probe = Box::pin(async {
            tokio::time::sleep(GRACE).await;
            let _one_at_a_time = self.probing.lock().await;
            self.readers
                .connect_options()
                .connect()
                .await?
                .close()
                .await
        });
        tokio::select! {
            outcome = from_pool => Ok(outcome?),
            Err(sqlx::Error::Io(error)) = probe => Err(Error::Unreachable(error)),
        }
    }
}

fn pool(database: &Database, options: AnyConnectOptions, size: u32) -> AnyPool {
    let session = match database {
        Database::Sqlite(_) => "PRAGMA busy_timeout = 10000; PRAGMA synchronous = FULL",
        // A server that freezes with the write lock must not hold the others up for good.
        Database::Postgres(_) => {
            "SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '20s'"
        }
    };
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(PATIENCE)
        .test_before_acquire(database.is_shared())
        .after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(session).await.map(drop) })
        })
        .connect_lazy_with(options)
}
