//! Running a scenario on each database, and looking into one behind the server's back.

use std::fs;
use std::io::Write;
use std::sync::Once;

use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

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
        run(&self.url(server), sql);
    }

    /// The one text that `select` finds.
    pub fn text(&self, server: &Server, select: &str) -> String {
        run(&self.url(server), select)[0].get(0)
    }

    fn url(&self, server: &Server) -> String {
        match self {
            Self::Sqlite => format!("sqlite://{}/devvm.db", server.folder.display()),
            Self::Postgres(url) => url.clone(),
        }
    }

    /// Everything in it, to compare before and after. Stop the server first.
    pub fn contents(&self, server: &Server) -> Vec<u8> {
        match self {
            Self::Sqlite => fs::read(server.folder.join("devvm.db")).unwrap(),
            Self::Postgres(url) => postgres::dump(url).into_bytes(),
        }
    }
}

pub(super) fn run(url: &str, sql: &str) -> Vec<AnyRow> {
    sqlx::any::install_default_drivers();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    runtime.block_on(async {
        let mut connection = AnyConnection::connect(url).await.unwrap();
        let rows = sqlx::raw_sql(AssertSqlSafe(sql))
            .fetch_all(&mut connection)
            .await
            .unwrap();
        connection.close().await.unwrap();
        rows
    })
}
