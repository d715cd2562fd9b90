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
    let restarted = control("restart").and_then(|found| {
        if found && has_systemd() {
            systemctl(&["enable", SERVICE])?;
        }
        Ok(found)
    });
    restarted.context("cannot restart the minion")
}

pub fn stop() -> Result<()> {
    control("stop").map(drop).context("cannot stop the minion")
}

fn control(action: &str) -> Result<bool> {
    let script = Path::new("/etc/init.d").join(SERVICE);
    if has_systemd() && systemctl(&["cat", SERVICE]).is_ok() {
        systemctl(&[action, SERVICE])?;
    } else if script.exists() {
        process::output(Command::new(script).arg(action), LIMIT)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}
