//! The Salt module that notes how each highstate ends (`recorder.py`), and what it has noted.

use std::path::{Path, PathBuf};

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::Label;
use devvm_protocol::report::Highstate;
use serde_json::json;

use crate::minion::{service, yaml};
use crate::system::guest::Guest;
use crate::system::units;

/// Not in our state folder, which a minion that runs as another user than root cannot enter.
const FOLDER: &str = "var/lib/devvm-salt";
/// It sorts before the box's files, and states that clean minion.d spare it.
const SETTINGS: &str = "etc/salt/minion.d/_devvm-recorder.conf";

/// The minion's user writes here.
pub fn results_folder(guest: &Guest) -> PathBuf {
    guest.path(FOLDER).join("results")
}

/// While this file exists, a report is due.
pub fn pending_flag() -> PathBuf {
    Path::new("/").join(FOLDER).join("results/pending")
}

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
    let modules = module_folder(guest);
    file::make_folder(&guest.path(FOLDER), 0o755)?;
    file::make_folder(&modules, 0o755)?;
    file::make_folder(&results_folder(guest), 0o755)?;
    let command = (modules.join("report-with.json"), report_command(guest)?);
    for (path, text) in [command].into_iter().chain(loaded_files(guest)?) {
        if !file::holds(&path, &text)? {
            Draft::new(&path, file::PUBLIC).replace(text)?;
        }
    }
    Ok(())
}

pub fn remove(guest: &Guest) -> Result<()> {
    file::remove(&guest.path(SETTINGS))?;
    file::remove_folder(&guest.path(FOLDER))
}

/// A file that cannot be read is as good as none.
pub fn last_highstate(guest: &Guest) -> Option<Highstate> {
    let bytes = std::fs::read(highstate_path(guest)).ok()?;
    serde_json::from_slice(&bytes).ok()
}

/// For a guest that gets another id, as a copy does.
pub fn forget_highstate(guest: &Guest) -> Result<()> {
    file::remove(&highstate_path(guest))
}

/// Of the Salt that last started.
pub fn salt_version(guest: &Guest) -> Option<Label> {
    let text = std::fs::read_to_string(results_folder(guest).join("salt-version")).ok()?;
    text.parse().ok()
}

fn highstate_path(guest: &Guest) -> PathBuf {
    results_folder(guest).join("highstate.json")
}

fn module_folder(guest: &Guest) -> PathBuf {
    guest.path(FOLDER).join("log_handlers")
}

/// What Salt reads as it starts.
fn loaded_files(guest: &Guest) -> Result<[(PathBuf, String); 2]> {
    let modules = std::path::absolute(module_folder(guest))?;
    let settings = yaml::settings_file([("log_handlers_dirs", json!([modules.to_string_lossy()]))]);
    let module = include_str!("recorder.py").to_owned();
    Ok([
        (modules.join("devvm_recorder.py"), module),
        (guest.path(SETTINGS), settings),
    ])
}

/// What the recorder starts, as JSON. It is empty where systemd does that.
fn report_command(guest: &Guest) -> Result<String> {
    let command = if !guest.is_live() {
        let root = std::path::absolute(guest.path(""))?;
        let root = root.to_string_lossy();
        match std::env::current_exe() {
            Ok(agent) => json!([agent.to_string_lossy(), "report", "--root", root]),
            // A chroot may lack /proc. Reports then go with the renewals.
            Err(_) => json!([]),
        }
    } else if service::has_systemd() {
        json!([])
    } else {
        json!([units::agent_path(), "report"])
    };
    Ok(command.to_string())
}
