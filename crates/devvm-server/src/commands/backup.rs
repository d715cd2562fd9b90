//! `devvm-server backup`

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use devvm_local::file::{self, Draft};
use devvm_local::{Context, Failure, Result, terminal};

use crate::folder::{DATABASE, Folder};
use crate::registry::Registry;
use crate::registry::access::Operator;
use crate::settings::{self, Database};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, which becomes a whole server's folder with a SQLite database
    #[arg(value_name = "FOLDER")]
    to: PathBuf,
}

pub async fn run(registry: &Registry, operator: Operator, Args { to }: Args) -> Result<()> {
    let own = registry.folder();
    let backup = Folder::new(std::path::absolute(to)?);
    if backup.path().starts_with(std::path::absolute(own.path())?) {
        return Err(
            Failure::new("a backup inside the server's folder would be lost with it")
                .hint("choose a folder elsewhere"),
        );
    }
    backup.create("choose a new folder for each backup")?;
    let written = fill(registry, &operator, &backup)
        .await
        .inspect_err(|_| backup.empty());
    written.context(format_args!(
        "cannot back up to {}",
        backup.path().display()
    ))?;
    terminal::note(format_args!(
        "Backed up to {}. It holds the CA's key, so keep it private.",
        backup.path().display()
    ));
    Ok(())
}

/// server.toml comes last, so a backup that was cut short cannot be served.
async fn fill(registry: &Registry, operator: &Operator, backup: &Folder) -> Result<()> {
    let own = registry.folder();
    let mut left_out = vec![own.settings(), own.locks()];
    let mut databases = vec![own.path().join(DATABASE)];
    if let Database::Sqlite(path) = &registry.settings().database {
        databases.push(path.clone());
    }
    for path in databases {
        left_out.extend(
            ["", "-wal", "-shm"].map(|end| PathBuf::from(format!("{}{end}", path.display()))),
        );
    }
    copy_files(own.path(), backup.path(), &left_out)?;
    registry
        .copy_into(operator, &Database::Sqlite(backup.path().join(DATABASE)))
        .await?;
    settings::write_with_database(own, backup, &format!("sqlite://{DATABASE}"))
}

fn copy_files(from: &Path, to: &Path, left_out: &[PathBuf]) -> Result<()> {
    for entry in fs::read_dir(from)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if left_out.contains(&path) {
            continue;
        }
        let found = fs::metadata(&path).context(format_args!("cannot read {}", path.display()))?;
        let mode = found.permissions().mode() & 0o777;
        if found.is_dir() {
            file::make_folder(&to.join(&name), mode)?;
            copy_files(&path, &to.join(&name), left_out)?;
        } else if found.is_file() {
            Draft::new(&to.join(&name), mode).replace(file::read(&path)?.unwrap_or_default())?;
        }
    }
    Ok(())
}
