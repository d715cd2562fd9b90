//! The migrations, oldest first. A released one is never edited: a database stores its checksum.
//!
//! They are listed by hand because `sqlx::migrate!` would compile sqlx, TLS and SQLite a second
//! time, for the macro's own use.

use std::time::Duration;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{Connection, SqlSafeStr};
use tokio::time::timeout;

use super::connect::{Engine, Store, cannot_open};
use super::error::{Error, Result};
use super::query::query;
use super::row::{Row, Value};

/// Time enough to index millions of rows.
const LIMIT: Duration = Duration::from_secs(600);

const MIGRATIONS: [(i64, &str, &str); 11] = [
    (
        1,
        "registry",
        include_str!("../../../migrations/0001_registry.sql"),
    ),
    (
        2,
        "causes and viewers",
        include_str!("../../../migrations/0002_causes_and_viewers.sql"),
    ),
    (
        3,
        "work in batches",
        include_str!("../../../migrations/0003_work_in_batches.sql"),
    ),
    (
        4,
        "people",
        include_str!("../../../migrations/0004_people.sql"),
    ),
    (
        5,
        "reports",
        include_str!("../../../migrations/0005_reports.sql"),
    ),
    (
        6,
        "succession",
        include_str!("../../../migrations/0006_succession.sql"),
    ),
    (
        7,
        "endings",
        include_str!("../../../migrations/0007_endings.sql"),
    ),
    (
        8,
        "login kinds",
        include_str!("../../../migrations/0008_login_kinds.sql"),
    ),
    (
        9,
        "health",
        include_str!("../../../migrations/0009_health.sql"),
    ),
    (
        10,
        "sign-ins and admins",
        include_str!("../../../migrations/0010_sign_ins_and_admins.sql"),
    ),
    (
        11,
        "causes",
        include_str!("../../../migrations/0011_causes.sql"),
    ),
];

impl Store {
    pub(in crate::store) async fn has_tables(&self) -> Result<bool> {
        let sql = match &self.engine {
            Engine::Sqlite(sqlite) if sqlite.is_blank()? => return Ok(false),
            Engine::Sqlite(_) => "SELECT name FROM sqlite_schema WHERE name = '_sqlx_migrations'",
            Engine::Postgres(_) => {
                "SELECT 'yes' AS found WHERE to_regclass('_sqlx_migrations') IS NOT NULL"
            }
        };
        let mut reader = self.read().await?;
        let found = query(sql).fetch_optional(reader.connection()).await?;
        Ok(found.is_some())
    }

    /// A database that is refused stays as it is.
    pub(in crate::store) async fn migrate(&self) -> devvm_local::Result<()> {
        let failed = |error: Error| cannot_open(self.database(), &error);
        let refused = |why: &str, hint| failed(Error::Other(why.to_owned())).hint(hint);
        if self.is_up_to_date().await.map_err(failed)? {
            return Ok(());
        }
        let outcome = timeout(LIMIT, self.run_migrations()).await;
        match outcome.map_err(Error::from).flatten().map_err(failed)? {
            Ok(()) => Ok(()),
            Err(MigrateError::VersionMissing(_)) => Err(refused(
                "a newer devvm-server wrote it",
                "upgrade devvm-server; the database was left as it is",
            )),
            Err(MigrateError::VersionMismatch(_)) => Err(refused(
                "its tables are not those of any release",
                "restore it from a backup",
            )),
            Err(other) => Err(refused(
                &other.to_string(),
                "check that its user may make tables, and its disk",
            )),
        }
    }

    /// Most opens end here, without the lock and the long deadline that migrating needs.
    async fn is_up_to_date(&self) -> Result<bool> {
        if !self.has_tables().await? {
            return Ok(false);
        }
        let checksum = |row: Row| match row.value("checksum")? {
            Value::Bytes(checksum) => Ok(checksum.clone()),
            _ => Err(Error::Missing("checksum")),
        };
        let select = query("SELECT checksum FROM _sqlx_migrations WHERE success ORDER BY version");
        let mut reader = self.read().await?;
        let applied = select.try_map(checksum).fetch_all(reader.connection());
        let applied = applied.await?;
        Ok((all().iter().map(|known| &*known.checksum)).eq(applied.iter().map(Vec::as_slice)))
    }

    async fn run_migrations(&self) -> Result<std::result::Result<(), MigrateError>> {
        let outcome;
        match &self.engine {
            Engine::Sqlite(sqlite) => {
                // Damage that a migration met would be taken for the migration's fault.
                self.check_pages().await?;
                let mut connection = sqlite.connect_for_migrations().await?;
                outcome = all().run(&mut connection).await;
                connection.close().await?;
            }
            Engine::Postgres(postgres) => {
                let mut connection = postgres.connect_for_migrations().await?;
                outcome = all().run(&mut connection).await;
                connection.close().await?;
            }
        }
        Ok(outcome)
    }
}

fn all() -> Migrator {
    let migration = |(version, name, sql): (i64, &'static str, &'static str)| {
        let outside_transaction = false;
        let kind = MigrationType::Simple;
        Migration::new(
            version,
            name.into(),
            kind,
            sql.into_sql_str(),
            outside_transaction,
        )
    };
    Migrator::with_migrations(MIGRATIONS.map(migration).into())
}
