//! `devvm-server backup`

use std::path::{Path, PathBuf};

use devvm_local::{Context, Failure, Result, terminal};

use crate::app::Registry;
use crate::model::Operator;
use crate::settings::{DATABASE, Database, Folder, edit};

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, which becomes a whole server's folder with a SQLite database
    #[arg(value_name = "FOLDER")]
    to: PathBuf,
}

pub async fn run(registry: &Registry, operator: Operator, Args { to }: Args) -> Result<()> {
    let own = registry.folder();
    let backup = Folder::new(std::path::absolute(to)?);
    if existing_part(backup.path())?.starts_with(own.path().canonicalize()?) {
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
    for name in own.other_files(&registry.settings().database)? {
        own.copy_file_to(backup, &name)?;
    }
    registry
        .copy_into(operator, &Database::Sqlite(backup.path().join(DATABASE)))
        .await?;
    let text = edit::with_database(&edit::read(own)?, &format!("sqlite://{DATABASE}"))?;
    edit::write(backup, &text)
}

/// The deepest folder on the way to `path` that exists, with every link and `..` resolved.
fn existing_part(path: &Path) -> Result<PathBuf> {
    let existing = path.ancestors().find(|ancestor| ancestor.exists());
    Ok(existing.unwrap_or(path).canonicalize()?)
}
