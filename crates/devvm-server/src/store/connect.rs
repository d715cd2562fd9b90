//! Opening SQLite or PostgreSQL. All that differs between the two is in this file.

use std::time::Duration;

use devvm_local::Failure;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::MigrateError;
use sqlx::{AnyPool, ConnectOptions, Connection, Executor};
use tokio::sync::Mutex;

use super::{Held, Result, Store, Tx, migrations};
use crate::settings::Database;

/// Short of a client's patience, so that it hears the cause.
const PATIENCE: Duration = Duration::from_secs(10);
/// Time for PostgreSQL to restart unnoticed. A client with several servers waits for it twice.
const GRACE: Duration = Duration::from_secs(3);

impl Store {
    /// Opens an existing database, and brings its tables up to date. `master` is the one that this
    /// server applies the registry to.
    pub async fn open(database: &Database, master: &str) -> devvm_local::Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Failure::new(format_args!("cannot open the database {database}")).cause(cause)
        };
        let unreachable = |error: sqlx::Error| {
            failed(&describe(&error)).hint(match database {
                Database::Sqlite(_) => "check `database` in server.toml, and who owns the file",
                Database::Postgres(_) => {
                    "check that PostgreSQL runs, and the URL with its password"
                }
            })
        };
        sqlx::any::install_default_drivers();
        let options = AnyConnectOptions::from_url(&database.url()?).map_err(unreachable)?;
        let pool = |size| pool(database, options.clone(), size);
        // Writers take turns anyway. Queueing for a connection is fairer than SQLite's polling.
        let is_shared = database.is_shared();
        let (writer, readers) = (pool(if is_shared { 2 } else { 1 }), pool(3));
        let store =
            Self { writer, readers, is_shared, master: master.into(), probing: Mutex::default() };
        store.write_one().await.map_err(unreachable)?;
        migrations::all().run(&store.writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => failed(&"a newer devvm-server wrote it")
                .hint("upgrade devvm-server; the database was left as it is"),
            MigrateError::VersionMismatch(_) => {
                failed(&"its tables are not those of any release").hint("restore it from a backup")
            }
            other => failed(&other).hint("check that its user may make tables"),
        })?;
        if !is_shared {
            // Only now, since this writes to a file that has just come from a backup.
            store.writer.execute("PRAGMA journal_mode = WAL").await.map_err(unreachable)?;
        }
        Ok(store)
    }

    /// Each query sees the latest commit.
    pub async fn read(&self) -> Result<Tx> {
        Ok(self.holding(Held::Alone(self.unless_down(self.readers.acquire()).await?)))
    }

    /// For one statement that needs nothing read first. It commits by itself.
    pub async fn write_one(&self) -> Result<Tx> {
        Ok(self.holding(Held::Alone(self.unless_down(self.writer.acquire()).await?)))
    }

    /// Sees the database as of its first query, however long it lasts.
    pub async fn snapshot(&self) -> Result<Tx> {
        let begin = if self.is_shared { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" };
        Ok(self.holding(Held::Begun(self.unless_down(self.readers.begin_with(begin)).await?)))
    }

    /// Takes the one write lock of all servers at once, so that what the transaction reads stays true.
    pub async fn write(&self) -> Result<Tx> {
        if !self.is_shared {
            return Ok(self.holding(Held::Begun(self.writer.begin_with("BEGIN IMMEDIATE").await?)));
        }
        let begin = self.writer.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED");
        let mut tx = self.unless_down(begin).await?;
        tx.execute("LOCK TABLE lease_clock IN EXCLUSIVE MODE").await?;
        Ok(self.holding(Held::Begun(tx)))
    }

    /// A pool retries a refused connection until its patience ends, and then tells only of a time-out.
    async fn unless_down<T>(&self, from_pool: impl Future<Output = Result<T>>) -> Result<T> {
        if !self.is_shared {
            return from_pool.await;
        }
        let probe = Box::pin(async {
            tokio::time::sleep(GRACE).await;
            let _one_at_a_time = self.probing.lock().await;
            self.readers.connect_options().connect().await?.close().await
        });
        tokio::select! {
            outcome = from_pool => outcome,
            Err(error @ sqlx::Error::Io(_)) = probe => Err(error),
        }
    }

    fn holding(&self, held: Held) -> Tx {
        Tx(held, self.master.clone())
    }
}

/// sqlx would add a line number of PostgreSQL's source.
pub fn describe(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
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
