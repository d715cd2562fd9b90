//! Opening SQLite or PostgreSQL, and beginning to read or write, which each does in its own way.

use std::sync::Arc;

use devvm_local::Failure;
use devvm_local::file::{self, Draft};

use super::connection::Connection;
use super::error::{Error, Result};
use super::handles::{Reader, Writer};
use super::lane::Lane;
use super::postgres::Postgres;
use super::query::query;
use super::sqlite::Sqlite;
use crate::blocking::blocking;
use crate::settings::Database;

pub struct Store {
    pub(in crate::store) engine: Engine,
    database: Database,
    master: Arc<str>,
}

pub enum FoundRegistry {
    Whole(Store),
    /// With how that shows.
    Lost(Failure),
}

pub(in crate::store) enum Engine {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

impl Store {
    /// Opens a registry, and brings its tables up to date. `master` is the one that this server
    /// applies the registry to.
    ///
    /// A database without tables is refused. It is more likely a lost registry than a new one.
    pub async fn open(database: &Database, master: &str) -> devvm_local::Result<Self> {
        let store = Self::connect(database, master)?;
        let has_tables = store.has_tables().await;
        if !has_tables.map_err(|error| cannot_open(database, &error))? {
            return Err(cannot_open(database, &Error::NoRegistry));
        }
        store.migrate().await?;
        store.check_has_not_moved().await?;
        Ok(store)
    }

    /// For a restore. It gives `FoundRegistry::Lost` only for a registry that is gone or damaged, and fails for
    /// one that merely cannot be read now, or by this program.
    pub async fn find(database: &Database, master: &str) -> devvm_local::Result<FoundRegistry> {
        if let Database::Sqlite(path) = database
            && !path.try_exists()?
        {
            let why = Failure::new(format_args!("there is no {database}"));
            if path.is_symlink() || path.parent().is_some_and(|folder| !folder.exists()) {
                return Err(why.cause("its folder, or what it links to, is missing").hint(
                    "mount that disk; if the registry is really lost, remove the link or make the folder",
                ));
            }
            return Ok(FoundRegistry::Lost(why));
        }
        let store = Self::connect(database, master)?;
        let look = async {
            if !store.has_tables().await? || store.read().await?.is_empty().await? {
                return Err(Error::NoRegistry);
            }
            store.check_pages().await
        };
        let result = look.await;
        store.close().await;
        match result {
            Ok(()) => Ok(FoundRegistry::Whole(Self::open(database, master).await?)),
            Err(error @ Error::Damaged(_)) if database.is_shared() => {
                Err(cannot_open(database, &error).hint("point `database` at an empty one"))
            }
            Err(error @ (Error::NoRegistry | Error::Damaged(_))) => {
                Ok(FoundRegistry::Lost(cannot_open(database, &error)))
            }
            Err(error) => Err(cannot_open(database, &error)),
        }
    }

    /// `open`, but it makes SQLite's file and the tables if there are none.
    pub async fn create(database: &Database, master: &str) -> devvm_local::Result<Self> {
        if let Database::Sqlite(path) = database.clone() {
            // SQLite gives its other files the mode and owner of this one.
            blocking(move || Draft::new(&path, file::PRIVATE).create("")).await?;
        }
        let store = Self::connect(database, master)?;
        store.migrate().await?;
        store.check_has_not_moved().await?;
        Ok(store)
    }

    async fn check_has_not_moved(&self) -> devvm_local::Result<()> {
        let result = async { self.read().await?.check_has_not_moved().await }.await;
        result.map_err(|error| cannot_open(&self.database, &error))
    }

    fn connect(database: &Database, master: &str) -> devvm_local::Result<Self> {
        let engine = match database {
            Database::Sqlite(path) => {
                Engine::Sqlite(Sqlite::new(path).map_err(|error| cannot_open(database, &error))?)
            }
            Database::Postgres(url) => {
                let postgres = Postgres::new(url).map_err(|failure| {
                    failure.within(format_args!("cannot open the database {database}"))
                })?;
                Engine::Postgres(postgres.into())
            }
        };
        Ok(Self {
            engine,
            database: database.clone(),
            master: master.into(),
        })
    }

    pub async fn close(&self) {
        match &self.engine {
            Engine::Sqlite(sqlite) => sqlite.close().await,
            Engine::Postgres(postgres) => postgres.close().await,
        }
    }

    /// For a few rows that an index finds. Each query sees the latest commit.
    pub async fn read(&self) -> Result<Reader> {
        self.read_in(Lane::Requests).await
    }

    /// For a chore's queries whose work grows with the fleet.
    pub async fn read_for_chore(&self) -> Result<Reader> {
        self.read_in(Lane::Chores).await
    }

    /// For searches and lists.
    pub async fn read_for_report(&self) -> Result<Reader> {
        self.read_in(Lane::Reports).await
    }

    /// Sees the database as of its first query, however long it lasts.
    pub async fn snapshot(&self) -> Result<Reader> {
        let mut reader = self.read_for_report().await?;
        match reader.connection() {
            Connection::Postgres(postgres) => {
                let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ";
                postgres.begin(begin).await?;
            }
            sqlite => drop(query("BEGIN").execute(sqlite).await?),
        }
        Ok(reader)
    }

    /// Takes the one write lock of all servers at once, so that what the transaction reads stays
    /// true.
    pub async fn write(&self) -> Result<Writer> {
        let connection = match &self.engine {
            Engine::Sqlite(sqlite) => Connection::SqliteWriter(sqlite.write().await?),
            Engine::Postgres(postgres) => Connection::Postgres(postgres.write().await?),
        };
        let mut writer = Writer::new(connection, self.master.clone());
        if self.database.is_shared() {
            // A command on another host may have moved it since it was opened.
            writer.check_has_not_moved().await?;
        }
        Ok(writer)
    }

    /// Whether the database answers, and has shown no damage. This is quick.
    pub async fn check_answers(&self) -> Result<()> {
        if let Engine::Sqlite(sqlite) = &self.engine {
            sqlite.check_file()?;
        }
        self.read().await?.lease_clock().await.map(drop)
    }

    /// Whether the database holds a registry, with no damage. This reads all of SQLite's file.
    pub async fn check_is_whole(&self) -> devvm_local::Result<()> {
        let check = async {
            self.check_pages().await?;
            if self.read().await?.is_empty().await? {
                return Err(Error::NoRegistry);
            }
            Ok(())
        };
        let result = check.await;
        result.map_err(|error| cannot_open(&self.database, &error))
    }

    pub(in crate::store) async fn check_pages(&self) -> Result<()> {
        if let Engine::Postgres(_) = self.engine {
            return Ok(());
        }
        let mut reader = self.read_for_report().await?;
        let check = query("PRAGMA quick_check(1)").fetch_one(reader.connection());
        let row = match check.await {
            // A slow disk is no damage. Any that there is still shows when a statement meets it.
            Err(Error::TimedOut) => return Ok(()),
            row => row?,
        };
        match row.text("quick_check")? {
            "ok" => Ok(()),
            finding => Err(Error::Damaged(finding.replace('\n', " "))),
        }
    }

    pub(in crate::store) fn database(&self) -> &Database {
        &self.database
    }

    async fn read_in(&self, lane: Lane) -> Result<Reader> {
        let connection = match &self.engine {
            Engine::Sqlite(sqlite) => Connection::SqliteReader(sqlite.read(lane).await?),
            Engine::Postgres(postgres) => Connection::Postgres(postgres.read(lane).await?),
        };
        Ok(Reader::new(connection, self.master.clone()))
    }
}

pub(in crate::store) fn cannot_open(database: &Database, error: &Error) -> Failure {
    let usual = match database {
        Database::Sqlite(_) => "check `database` in server.toml, and who owns the file",
        Database::Postgres(_) => "check that PostgreSQL runs, and the URL's host, port and name",
    };
    Failure::new(format_args!("cannot open the database {database}"))
        .cause(error)
        .hint(error.next_step().unwrap_or(usual))
}
