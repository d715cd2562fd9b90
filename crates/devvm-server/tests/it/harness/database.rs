//! Running a scenario on each database, and looking into one behind the server's back.

use std::thread;

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::sync::Mutex;

use super::{Server, postgres};

#[derive(Clone)]
pub enum Database {
    Sqlite,
    /// The URL of an empty database.
    Postgres(String),
}

/// Runs `scenario` on SQLite, and at the same time on PostgreSQL if that is installed. A failure
/// names the database in its thread's name.
pub fn on_each_database(scenario: impl Fn(&Database) + Sync) {
    let test = thread::current().name().unwrap_or_default().to_owned();
    let on_postgres = || match postgres::new_database() {
        Some(url) => scenario(&Database::Postgres(url)),
        None => report_missing("PostgreSQL"),
    };
    thread::scope(|scope| {
        let named = |database| thread::Builder::new().name(format!("{test} on {database}"));
        named("PostgreSQL")
            .spawn_scoped(scope, on_postgres)
            .unwrap();
        named("SQLite")
            .spawn_scoped(scope, || scenario(&Database::Sqlite))
            .unwrap();
    });
}

/// Fails where all tests must run. Elsewhere it says, once, that some are left out.
pub fn report_missing(program: &'static str) {
    static REPORTED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let is_required = std::env::var_os("DEVVM_REQUIRE_ALL").is_some();
    assert!(
        !is_required,
        "{program} is not installed, and DEVVM_REQUIRE_ALL is set"
    );
    if REPORTED.lock().unwrap().insert(program) {
        // Written past the test runner, which hides what a passing test prints.
        let note = format!("\nnote: {program} is not installed, so what needs it is not tested\n");
        std::io::stderr().write_all(note.as_bytes()).unwrap();
    }
}

impl Database {
    pub fn migrate_as_a_newer_release(&self, server: &Server) {
        self.execute(
            server,
            "INSERT INTO _sqlx_migrations
             SELECT 9999, description, installed_on, success, checksum, 0
             FROM _sqlx_migrations LIMIT 1",
        );
    }

    pub fn execute(&self, server: &Server, sql: &str) {
        match self {
            Self::Sqlite => open_sqlite(server).execute_batch(sql).unwrap(),
            Self::Postgres(url) => drop(postgres::run(url, sql)),
        }
    }

    /// The one text that `select` finds.
    pub fn text(&self, server: &Server, select: &str) -> String {
        match self {
            Self::Sqlite => {
                let found = open_sqlite(server).query_row(select, [], |row| row.get(0));
                found.unwrap()
            }
            Self::Postgres(url) => sqlx::Row::get(&postgres::run(url, select)[0], 0),
        }
    }

    /// How many rows there are in `rows`, such as `vms WHERE state = 'active'`.
    pub fn count(&self, server: &Server, rows: &str) -> usize {
        let select = format!("SELECT CAST(COUNT(*) AS TEXT) FROM {rows}");
        self.text(server, &select).parse().unwrap()
    }

    /// Everything in it, to compare before and after. Stop the server first.
    pub fn contents(&self, server: &Server) -> Vec<u8> {
        match self {
            Self::Sqlite => fs::read(server.folder.join("devvm.db")).unwrap(),
            Self::Postgres(url) => postgres::dump(url).into_bytes(),
        }
    }
}

fn open_sqlite(server: &Server) -> rusqlite::Connection {
    rusqlite::Connection::open(server.folder.join("devvm.db")).unwrap()
}
