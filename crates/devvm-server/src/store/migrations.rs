//! The migrations, oldest first. A released one is never edited: a database stores its checksum.
//!
//! They are listed by hand because `sqlx::migrate!` would compile sqlx, TLS and SQLite a second
//! time, for the macro's own use.

use sqlx::SqlSafeStr;
use sqlx::migrate::{Migration, MigrationType, Migrator};

const MIGRATIONS: [(i64, &str, &str); 2] = [
    (
        1,
        "registry",
        include_str!("../../migrations/0001_registry.sql"),
    ),
    (
        2,
        "causes and viewers",
        include_str!("../../migrations/0002_causes_and_viewers.sql"),
    ),
];

pub fn all() -> Migrator {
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
