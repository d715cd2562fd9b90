//! Asking and telling systemd.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};

use super::paths;

/// systemd gives a unit 90 s to stop.
pub const SERVICE_TIMEOUT: Duration = Duration::from_secs(120);

pub fn has_systemd() -> bool {
    Path::new(paths::SYSTEMD_RUNTIME).is_dir()
}

pub fn systemctl(args: &[&str]) -> Result<String> {
    process::output(Command::new("systemctl").args(args), SERVICE_TIMEOUT)
}

pub fn is_shutting_down() -> bool {
    let state = || systemctl(&["show", "--property=SystemState"]);
    has_systemd() && state().is_ok_and(|line| line.trim() == "SystemState=stopping")
}
