//! Starting and stopping the minion, under systemd or a classic init.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use devvm_local::{Context, Result, process};

const SERVICE: &str = "salt-minion";
/// systemd gives a unit 90 s to stop.
const LIMIT: Duration = Duration::from_secs(120);

pub fn has_systemd() -> bool {
    Path::new("/run/systemd/system").is_dir()
}

pub fn systemctl(args: &[&str]) -> Result<String> {
    process::output(Command::new("systemctl").args(args), LIMIT)
}

/// Also has it start at boot. Returns false if the guest has no such service.
pub fn restart() -> Result<bool> {
    control("restart", "enable").context("cannot restart the minion")
}

/// Also keeps it from starting at boot, when it would try the master under a stale name.
pub fn stop() -> Result<()> {
    control("stop", "disable")
        .map(drop)
        .context("cannot stop the minion")
}

/// `None` without systemd.
pub fn is_running() -> Option<bool> {
    has_systemd().then(|| systemctl(&["is-active", SERVICE]).is_ok())
}

fn control(action: &str, at_boot: &str) -> Result<bool> {
    let script = Path::new("/etc/init.d").join(SERVICE);
    if has_systemd() && systemctl(&["cat", SERVICE]).is_ok() {
        systemctl(&[at_boot, SERVICE])?;
        systemctl(&[action, SERVICE])?;
    } else if script.exists() {
        process::output(Command::new(script).arg(action), LIMIT)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}
