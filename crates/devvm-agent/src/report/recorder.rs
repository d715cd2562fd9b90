//! The Salt module that notes how each highstate ends (`recorder.py`), and what it has noted.

use std::path::PathBuf;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::Label;
use devvm_protocol::report::Highstate;
use serde_json::json;

use crate::minion::yaml;
use crate::system::{Guest, paths, program, systemd};

/// Whether a running minion has, or would get, another recorder than this agent's.
pub fn is_stale(guest: &Guest) -> Result<bool> {
    for (path, text) in loaded_files(guest)? {
        if !file::holds(&path, &text)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn install(guest: &Guest) -> Result<()> {
    file::make_folder(&guest.path(paths::RECORDER_FOLDER), 0o755)?;
    file::make_folder(&guest.path(paths::RECORDER_MODULES), 0o755)?;
    file::make_folder(&guest.path(paths::RECORDER_RESULTS), 0o755)?;
    let command = (guest.path(paths::REPORT_COMMAND), report_command(guest)?);
    for (path, text) in [command].into_iter().chain(loaded_files(guest)?) {
        if !file::holds(&path, &text)? {
            Draft::new(&path, file::PUBLIC).replace(text)?;
        }
    }
    Ok(())
}

pub fn remove(guest: &Guest) -> Result<()> {
    file::remove(&guest.path(paths::RECORDER_SETTINGS))?;
    file::remove_folder(&guest.path(paths::RECORDER_FOLDER))
}

/// A file that cannot be read is as good as none.
pub fn last_highstate(guest: &Guest) -> Option<Highstate> {
    let bytes = std::fs::read(guest.path(paths::LAST_HIGHSTATE)).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// The version of the Salt that last started.
pub fn salt_version(guest: &Guest) -> Option<Label> {
    let text = std::fs::read_to_string(guest.path(paths::SALT_VERSION)).ok()?;
    text.parse().ok()
}

/// The files that Salt reads as it starts.
fn loaded_files(guest: &Guest) -> Result<[(PathBuf, String); 2]> {
    let modules = std::path::absolute(guest.path(paths::RECORDER_MODULES))?;
    let settings = yaml::settings_file([("log_handlers_dirs", json!([modules.to_string_lossy()]))]);
    let module = include_str!("recorder.py").to_owned();
    Ok([
        (guest.path(paths::RECORDER_MODULE), module),
        (guest.path(paths::RECORDER_SETTINGS), settings),
    ])
}

/// The command that the recorder starts, as JSON. It is empty where systemd starts the report.
fn report_command(guest: &Guest) -> Result<String> {
    let command = if !guest.is_live() {
        let root = std::path::absolute(guest.path(""))?;
        let root = root.to_string_lossy();
        match std::env::current_exe() {
            Ok(agent) => json!([agent.to_string_lossy(), "report", "--root", root]),
            // A chroot may lack /proc. Reports then go with the renewals.
            Err(_) => json!([]),
        }
    } else if systemd::has_systemd() {
        json!([])
    } else {
        json!([program::path(), "report"])
    };
    Ok(command.to_string())
}
