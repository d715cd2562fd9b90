//! SQLite's file: opening it, and noticing that it is no longer sound.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, OpenFlags};

use crate::store::engine::error::{Error, Result};
use crate::store::engine::lane::PATIENCE;

/// More than the server has different statements.
const PREPARED_STATEMENTS: usize = 128;

pub(super) struct DatabaseFile {
    path: PathBuf,
    inode: u64,
    /// The first damage that any statement has met. Other statements may well go on working.
    damage: OnceLock<Error>,
}

impl DatabaseFile {
    pub fn find(path: &Path) -> Result<Self> {
        Ok(Self {
            path: std::path::absolute(path)?,
            inode: path.metadata()?.ino(),
            damage: OnceLock::new(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_blank(&self) -> Result<bool> {
        Ok(self.path.metadata()?.len() == 0)
    }

    /// Runs `settings` on a new connection. This blocks.
    pub fn open(&self, settings: &str) -> Result<Connection> {
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(&self.path, flags)?;
            connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
            // Otherwise a statement is compiled anew whenever a parameter might suit another plan.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            fold_all_letters(&connection)?;
            connection.busy_timeout(PATIENCE)?;
            connection.execute_batch(settings)?;
            // From here on, the caller waits for a lock without holding up its thread.
            connection.busy_timeout(Duration::ZERO)?;
            Ok(connection)
        };
        self.watch(open())
    }

    /// Passes an outcome on, and remembers it if it is damage.
    pub fn watch<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(Error::from).inspect_err(|error| {
            if let Error::Damaged(_) = error {
                self.damage.get_or_init(|| error.clone());
            }
        })
    }

    /// SQLite would go on answering from a file that has been deleted, replaced or emptied.
    pub fn check(&self) -> Result<()> {
        let found = self.path.metadata()?;
        if found.ino() != self.inode {
            let what = "its file was replaced while the server ran; restart the server";
            return Err(Error::Unreachable(what.to_owned()));
        }
        if found.len() == 0 {
            return Err(Error::Damaged("its file is empty".to_owned()));
        }
        self.damage.get().cloned().map_or(Ok(()), Err)
    }
}

/// SQLite's own `LOWER` knows only A to Z, and would take Émile and émile for two names.
fn fold_all_letters(connection: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("lower", 1, flags, |call| {
        let text = call.get_raw(0).as_str_or_null()?;
        Ok(text.map(str::to_lowercase))
    })
}
