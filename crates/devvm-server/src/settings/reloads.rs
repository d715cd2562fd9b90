//! How a command has the running server read server.toml again, and learns what it has loaded.
//!
//! They talk through files, since a command may not be allowed to signal the server, or may not
//! see its process.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use devvm_local::file::{self, Draft};
use devvm_local::record::Record;
use devvm_local::{Failure, Result};
use devvm_protocol::Digest;
use serde::{Deserialize, Serialize};

use super::edit;
use super::file::Settings;
use super::folder::{DATABASE, Folder};
use super::values::Database;

/// How often the server looks for a request.
pub const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A reload asks Salt for the master's settings.
const PATIENCE: Duration = Duration::from_secs(60);

/// What the server has written after its start or its last reload.
#[derive(Serialize, Deserialize)]
struct Loaded {
    /// Of the settings in force.
    digest: Digest,
    /// Absent if the database is the usual SQLite file.
    database: Option<String>,
    /// Why the last reload was refused, if it was.
    refusal: Option<String>,
    hint: Option<String>,
}

impl Record for Loaded {
    const VERSION: u32 = 1;
}

/// For the server. A failure must not stop it, so it is only logged.
pub fn note_loaded(folder: &Folder, in_force: &Settings, refusal: Option<&Failure>) {
    let is_usual = in_force.database == Database::Sqlite(folder.path().join(DATABASE));
    let loaded = Loaded {
        digest: in_force.digest(),
        database: (!is_usual).then(|| in_force.database.to_string()),
        refusal: refusal.map(Failure::to_string),
        hint: refusal.and_then(Failure::next_step).map(str::to_owned),
    };
    if let Err(failure) = loaded.save(&loaded_path(folder)) {
        tracing::warn!(
            cause = failure.to_string(),
            "cannot note which settings are loaded"
        );
    }
}

/// For the server: runs `reload` if a command has asked for that. A request that comes meanwhile
/// stays for the next call.
pub async fn answer_request(folder: &Folder, reload: impl Future<Output = ()>) -> Result<()> {
    let [asked, under_way] = request_paths(folder);
    if !asked.exists() {
        return Ok(());
    }
    file::rename(&asked, &under_way)?;
    reload.await;
    file::remove(&under_way)
}

/// Whether a server has run in this folder, and last did so with other settings than these.
pub fn have_changed(folder: &Folder, settings: &Settings) -> Result<bool> {
    let loaded = Loaded::load(&loaded_path(folder))?;
    Ok(loaded.is_some_and(|loaded| loaded.digest != settings.digest()))
}

/// The database that a server last had in this folder, unless that was the usual SQLite file.
pub fn last_unusual_database(folder: &Folder) -> Result<Option<String>> {
    Ok(Loaded::load(&loaded_path(folder))?.and_then(|loaded| loaded.database))
}

/// Fails if a server runs with other settings than `on_disk`.
pub fn check_is_loaded(folder: &Folder, on_disk: &Settings) -> Result<()> {
    let Some(loaded) = Loaded::load(&loaded_path(folder))? else {
        return Ok(());
    };
    if loaded.digest == on_disk.digest() || !folder.is_served()? {
        return Ok(());
    }
    let reload = "run `systemctl reload devvm-server`, or send it SIGHUP";
    let mut failure = Failure::new("the running server has not loaded server.toml as it is now");
    if let Some(refusal) = loaded.refusal {
        failure = failure.cause(format_args!("it refused the last reload: {refusal}"));
    }
    Err(match loaded.hint {
        Some(mend) => failure.hint(format_args!("{mend}; if you have mended that, {reload}")),
        None => failure.hint(reload),
    })
}

/// Changes server.toml, and has a running server load it. If that refuses, the file is put back.
pub async fn edit_settings(
    folder: &Folder,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    let _lock = file::lock(&folder.locks().join("settings"))?;
    let before = edit::read(folder)?;
    let after = change(&before)?;
    edit::check(folder, &after)?;
    edit::rewrite(folder, &after)?;
    let Err(failure) = reload(folder).await else {
        return Ok(());
    };
    edit::rewrite(folder, &before)?;
    Err(failure.within("left server.toml as it was"))
}

async fn reload(folder: &Folder) -> Result<()> {
    // Also if no server runs, since one that is just starting may have read the file already.
    let [asked, under_way] = request_paths(folder);
    Draft::new(&asked, file::PUBLIC).replace("")?;
    let started = Instant::now();
    while (asked.exists() || under_way.exists()) && folder.is_served()? {
        if started.elapsed() > PATIENCE {
            let failure = Failure::new("the running server does not answer a request to reload");
            return Err(failure.hint("see its log, or restart it"));
        }
        tokio::time::sleep(LOOK_EVERY / 5).await;
    }
    check_is_loaded(folder, &Settings::load(folder)?)
}

fn loaded_path(folder: &Folder) -> PathBuf {
    folder.locks().join("loaded.json")
}

fn request_paths(folder: &Folder) -> [PathBuf; 2] {
    ["reload", "reloading"].map(|name| folder.locks().join(name))
}
