//! Running a scenario on each database, and looking into one behind the server's back.

use std::fs;
use std::io::Write;
use std::sync::Once;

use super::{Server, postgres};

pub enum Database {
    Sqlite,
    /// The URL of an empty database.
    Postgres(String),
}

/// Runs `scenario` on SQLite, and then on PostgreSQL if that is installed.
pub fn on_each_database(scenario: impl Fn(&Database)) {
    println!("On SQLite:");
    scenario(&Database::Sqlite);
    match postgres::new_database() {
        Some(url) => {
            println!("On PostgreSQL:");
            scenario(&Database::Postgres(url));
        }
        None => report_missing_postgres(),
    }
}

fn report_missing_postgres() {
    static REPORT: Once = Once::new();
    let is_required = std::env::var_os("DEVVM_REQUIRE_POSTGRES").is_some();
    assert!(
        !is_required,
        "PostgreSQL is not installed, and DEVVM_REQUIRE_POSTGRES is set"
    );
    // Written past the test runner, which hides what a passing test prints.
    let note = b"\nnote: PostgreSQL is not installed, so the scenarios run on SQLite only\n";
    REPORT.call_once(|| std::io::stderr().write_all(note).unwrap());
}

impl Database {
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
