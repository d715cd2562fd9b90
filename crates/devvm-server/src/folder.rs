//! The server's folder, and what lies where in it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};

use crate::settings::Database;

pub const DATABASE: &str = "devvm.db";

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes it, unless it is there and empty.
    pub fn create(&self, otherwise: &str) -> Result<()> {
        self.check_is_unused(otherwise)
            .and_then(|()| file::make_folder(&self.0, 0o700))
    }

    pub fn check_is_unused(&self, otherwise: &str) -> Result<()> {
        let path = self.0.display();
        let entries =
            file::if_present(fs::read_dir(&self.0)).context(format_args!("cannot use {path}"))?;
        match entries.and_then(|mut entries| entries.next()) {
            Some(_) => Err(
                Failure::new(format_args!("{path} already exists and is not empty"))
                    .hint(otherwise),
            ),
            None => Ok(()),
        }
    }

    /// After a failure to fill it. It was empty, so all that is in it is ours.
    pub fn empty(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }

    pub fn settings(&self) -> PathBuf {
        self.0.join("server.toml")
    }

    pub fn ca_certificate(&self) -> PathBuf {
        self.0.join("ca.pem")
    }

    pub fn ca_key(&self) -> PathBuf {
        self.0.join("ca.key")
    }

    pub fn has_whole_ca(&self) -> bool {
        self.ca_certificate().exists() && self.ca_key().exists()
    }

    /// The key and certificate of the CA that is to replace that one.
    pub fn next_ca(&self) -> PathBuf {
        self.0.join("next-ca.key")
    }

    pub fn locks(&self) -> PathBuf {
        self.0.join("locks")
    }

    /// Held for as long as a server runs.
    pub fn serving_lock(&self) -> PathBuf {
        self.locks().join("serving")
    }

    pub fn is_served(&self) -> Result<bool> {
        Ok(file::try_lock(&self.serving_lock())?.is_none())
    }

    /// Fails if a server runs, and keeps one from starting until the file is dropped.
    pub fn take_from_servers(&self) -> Result<fs::File> {
        file::try_lock(&self.serving_lock())?.ok_or_else(still_in_use)
    }

    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    /// Where `restore` keeps the registries that it has replaced.
    pub fn replaced(&self) -> PathBuf {
        self.0.join("replaced")
    }

    /// Copies all but server.toml, the `database` and what is of no use elsewhere. A file that `to`
    /// has already stays as it is.
    pub fn copy_missing_files_to(&self, to: &Self, database: &Database) -> Result<()> {
        let mut left_out = vec![self.settings(), self.locks(), self.replaced()];
        left_out.extend(sqlite_files(&self.0.join(DATABASE)));
        if let Database::Sqlite(path) = database {
            left_out.extend(sqlite_files(path));
        }
        // A folder with a CA of its own knows best whether another is to follow.
        if to.has_whole_ca() {
            left_out.push(self.next_ca());
        }
        copy_missing(&self.0, &to.0, &left_out)
    }
}

/// A SQLite database, and the files that belong with it.
pub fn sqlite_files(path: &Path) -> [PathBuf; 3] {
    ["", "-wal", "-shm"].map(|end| PathBuf::from(format!("{}{end}", path.display())))
}

/// Copies those of a SQLite database's files that exist into `folder`, which it makes if there are any.
pub fn copy_sqlite(database: &Path, folder: &Path) -> Result<()> {
    let copies = sqlite_files(&folder.join(DATABASE));
    for (from, to) in sqlite_files(database).iter().zip(&copies) {
        if from.exists() {
            file::make_folder(folder, 0o700)?;
            file::copy(from, to)?;
        }
    }
    Ok(())
}

pub fn still_in_use() -> Failure {
    Failure::new("a server is using the database, and what it writes would be left behind")
        .hint("stop it, and run this again")
}

fn copy_missing(from: &Path, to: &Path, left_out: &[PathBuf]) -> Result<()> {
    for entry in fs::read_dir(from)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if left_out.contains(&path) {
            continue;
        }
        let found = fs::metadata(&path).context(format_args!("cannot read {}", path.display()))?;
        let mode = found.permissions().mode() & 0o777;
        if found.is_dir() {
            file::make_folder(&to.join(&name), mode)?;
            copy_missing(&path, &to.join(&name), left_out)?;
        } else if found.is_file() {
            Draft::new(&to.join(&name), mode).create(file::read(&path)?.unwrap_or_default())?;
        }
    }
    Ok(())
}
