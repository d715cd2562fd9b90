//! The server's folder, and what lies where in it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result};

use super::values::Database;

pub const DATABASE: &str = "devvm.db";
/// The folder in which `restore` makes the new registry.
pub const RESTORING: &str = "devvm-restoring";

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder, unless it is there and empty.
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

    /// Held by each program that has the registry open. It fails during a restore or a move.
    pub fn share_registry(&self) -> Result<RegistryLock> {
        file::make_folder(&self.locks(), 0o755)?;
        let lock = fs::File::open(self.locks())?;
        lock.try_lock_shared().map_err(|error| {
            Failure::new("the registry is being restored or moved")
                .cause(error)
                .hint("run this again once that has ended")
        })?;
        Ok(RegistryLock(lock))
    }

    pub fn agents(&self) -> PathBuf {
        self.0.join("agents")
    }

    /// Where `restore` keeps the registries that it has replaced.
    pub fn replaced(&self) -> PathBuf {
        self.0.join("replaced")
    }

    /// The folder's files by their paths within it: all but server.toml, the `database` and what is
    /// of no use elsewhere.
    pub fn other_files(&self, database: &Database) -> Result<Vec<PathBuf>> {
        let mut left_out = vec![self.settings(), self.locks(), self.replaced()];
        left_out.push(self.0.join(RESTORING));
        left_out.extend(sqlite_files(&self.0.join(DATABASE)));
        if let Database::Sqlite(path) = database {
            left_out.extend(sqlite_files(path));
        }
        let mut files = Vec::new();
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.0.join(&folder))? {
                let entry = entry?;
                if left_out.contains(&entry.path()) {
                    continue;
                }
                let found = fs::metadata(entry.path())
                    .context(format_args!("cannot read {}", entry.path().display()))?;
                if found.is_dir() {
                    folders.push(folder.join(entry.file_name()));
                } else if found.is_file() {
                    files.push(folder.join(entry.file_name()));
                }
            }
        }
        Ok(files)
    }

    /// Copies one of `other_files`, and makes the folders on its way. They keep their modes.
    pub fn copy_file_to(&self, to: &Self, name: &Path) -> Result<()> {
        let mode = |part: &Path| Ok::<_, Failure>(self.0.join(part).metadata()?.mode() & 0o777);
        for folder in Vec::from_iter(name.ancestors().skip(1)).into_iter().rev() {
            file::make_folder(&to.0.join(folder), mode(folder)?)?;
        }
        let contents = file::read(&self.0.join(name))?.unwrap_or_default();
        Draft::new(&to.0.join(name), mode(name)?).replace(contents)
    }
}

pub struct RegistryLock(fs::File);

impl RegistryLock {
    /// Keeps every other command out, since what it wrote would be left behind.
    pub fn exclude_others(&self) -> Result<()> {
        self.0.try_lock().map_err(|error| {
            Failure::new("another devvm-server command is using the registry")
                .cause(error)
                .hint("run this again once that has ended")
        })
    }

    pub fn release(&self) {
        // Closing the file does it too.
        let _ = self.0.unlock();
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
