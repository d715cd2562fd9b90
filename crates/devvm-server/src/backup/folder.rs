//! The folder that `devvm-server backup` made. A restore only reads it.

use std::path::{Path, PathBuf};

use devvm_local::{Failure, Result};

use crate::ca::Ca;
use crate::settings::{Database, Folder, Settings};

pub struct Backup {
    folder: Folder,
    database: PathBuf,
    ca: Ca,
}

impl Backup {
    /// Refuses a backup that is not whole, or is of another server than the one in `own`.
    pub fn open(folder: Folder, own: &Folder) -> Result<Self> {
        let refuse = |why: &str| {
            Failure::new(format_args!(
                "{} is no whole backup",
                folder.path().display()
            ))
            .cause(why)
            .hint("give a folder that `devvm-server backup` made")
        };
        if !folder.settings().exists() {
            return Err(refuse("it has no server.toml, which a backup gets last"));
        }
        if own.path().canonicalize().ok() == Some(folder.path().canonicalize()?) {
            return Err(refuse("it is the server's own folder"));
        }
        let Database::Sqlite(database) = Settings::load(&folder)?.database else {
            return Err(refuse(
                "its registry is in PostgreSQL, and not in the folder",
            ));
        };
        if !database.starts_with(folder.path()) || !database.exists() {
            return Err(refuse("its database is not in it"));
        }

        let ca = Ca::read(&folder)?;
        if !own.has_whole_ca() && !ca.is_in_part_in(own)? {
            let own = own.path().display();
            let failure = Failure::new(format_args!(
                "{own} has only one of ca.pem and ca.key, and it is not of the backup's CA"
            ));
            return Err(failure.hint("get the other from a newer backup; or, to go back to this backup's CA, move it away"));
        }
        if own.has_whole_ca() && Ca::read(own)?.server_id() != ca.server_id() {
            let own = own.path().display();
            return Err(Failure::new(format_args!(
                "the backup is of another server than the one in {own}"
            ))
            .hint(format_args!(
                "if it is to take that one's place, move {own} away first"
            )));
        }
        Ok(Self {
            folder,
            database,
            ca,
        })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn database(&self) -> &Path {
        &self.database
    }

    pub fn ca(&self) -> &Ca {
        &self.ca
    }
}
