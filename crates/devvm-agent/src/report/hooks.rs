//! devvm's hooks in Salt, which are in this crate's folder `python`, and what they have noted.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use devvm_protocol::Label;
use devvm_protocol::report::Highstate;
use devvm_protocol::state_run::StateRun;
use serde_json::{Value, json};

use crate::identity::Enrolled;
use crate::minion::{python, yaml};
use crate::system::{Guest, paths, program, systemd};

/// A run that hangs keeps all later ones from starting.
const HANGS_AFTER: Duration = Duration::from_secs(2 * 3600);
const WATCHER: &str = "devvm_watcher.py";
const SOURCES: [(&str, &str); 4] = [
    python!("_devvm_results.py"),
    python!("_devvm_states.py"),
    python!("devvm_recorder.py"),
    python!("devvm_watcher.py"),
];

/// Whether a running minion has, or would get, other hooks than this agent's.
pub fn are_stale(guest: &Guest) -> Result<bool> {
    for (path, text) in loaded_files(guest)? {
        if !file::holds(&path, &text)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn install(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    file::make_folder(&guest.path(paths::HOOKS_FOLDER), 0o755)?;
    file::make_folder(&guest.path(paths::HOOK_MODULES), 0o755)?;
    file::make_folder(&guest.path(paths::HOOK_RESULTS), 0o755)?;
    let settings = json!({
        "id": enrolled.identity.id,
        "grains": Vec::from_iter(enrolled.choices.grains.keys()),
        "pillarenv": enrolled.choices.pillarenv,
        "report_with": report_command(guest)?,
    });
    let settings = (guest.path(paths::HOOK_SETTINGS), settings.to_string());
    for (path, text) in [settings].into_iter().chain(loaded_files(guest)?) {
        if !file::holds(&path, &text)? {
            Draft::new(&path, file::PUBLIC).replace(text)?;
        }
    }
    Ok(())
}

pub fn remove(guest: &Guest) -> Result<()> {
    file::remove(&guest.path(paths::LOADS_HOOKS))?;
    file::remove_folder(&guest.path(paths::HOOKS_FOLDER))
}

/// Whether a daemon has started the watcher, which locks its own source. Without the watcher, a
/// connection that seems open may be dead.
pub fn is_watching(guest: &Guest) -> bool {
    let source = File::open(guest.path(paths::HOOK_MODULES).join(WATCHER));
    source.is_ok_and(|source| source.try_lock().is_err())
}

/// A run that is under way does not count yet. A file that cannot be read is as good as none.
pub fn last_highstate(guest: &Guest) -> Option<Highstate> {
    let unfinished = File::open(guest.path(paths::UNFINISHED_HIGHSTATE)).ok();
    // A run that has just ended has removed this file before it let go of the lock.
    let was_cut_short = |file: &File| {
        file.try_lock_shared().is_ok() && file.metadata().is_ok_and(|it| it.nlink() > 0)
    };
    let age = |file: &File| file.metadata().ok()?.modified().ok()?.elapsed().ok();
    let unfinished = unfinished.filter(|it| was_cut_short(it) || age(it) > Some(HANGS_AFTER));
    let last = || File::open(guest.path(paths::LAST_HIGHSTATE)).ok();
    let text = std::io::read_to_string(unfinished.or_else(last)?).ok()?;
    serde_json::from_str(&text).ok()
}

/// The failures of the developer's own last run, or else those of the master's last highstate.
pub fn last_failures(guest: &Guest) -> Option<StateRun> {
    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(guest.path(path)).ok()?).ok();
    let with_failures = |found| {
        let run: StateRun = serde_json::from_value(found).ok()?;
        (!run.states.is_empty() || !run.errors.is_empty()).then_some(run)
    };
    read(paths::OWN_STATES).and_then(with_failures).or_else(|| {
        // A run that was cut short has left the failures of the one before.
        let last = json!(last_highstate(guest)?.run?);
        with_failures(read(paths::FAILURES).filter(|found| found["run"] == last)?)
    })
}

/// The version of the Salt that last started.
pub fn salt_version(guest: &Guest) -> Option<Label> {
    let text = std::fs::read_to_string(guest.path(paths::SALT_VERSION)).ok()?;
    text.parse().ok()
}

/// The files that Salt reads as it starts.
fn loaded_files(guest: &Guest) -> Result<Vec<(PathBuf, String)>> {
    let folder = std::path::absolute(guest.path(paths::HOOK_MODULES))?;
    let settings = yaml::settings_file([("log_handlers_dirs", json!([folder.to_string_lossy()]))]);
    let mut files = Vec::from(SOURCES.map(|(name, text)| (folder.join(name), text.to_owned())));
    files.push((guest.path(paths::LOADS_HOOKS), settings));
    Ok(files)
}

/// The command that the hooks start. It is empty where systemd starts that command.
fn report_command(guest: &Guest) -> Result<Value> {
    Ok(if !guest.is_live() {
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
        json!([program::path(), "mend"])
    })
}
