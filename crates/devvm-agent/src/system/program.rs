//! Keeping the agent's own program where units and people find it.

use std::path::Path;

use devvm_local::Result;
use devvm_local::file::{self, Draft};

use super::paths::{self, INSTALLED_AGENT, PACKAGED_AGENT};

/// Where the agent is once `install` has run.
pub fn path() -> &'static str {
    if is_packaged() {
        PACKAGED_AGENT
    } else {
        INSTALLED_AGENT
    }
}

/// Returns `path`. The agent may have been run from /tmp or a shared folder, which a timer cannot
/// rely on.
pub fn install() -> Result<&'static str> {
    if is_packaged() {
        return Ok(PACKAGED_AGENT);
    }
    if std::env::current_exe()? != Path::new(INSTALLED_AGENT) {
        let program = std::fs::read(paths::RUNNING_AGENT)?;
        if !file::holds(INSTALLED_AGENT.as_ref(), &program)? {
            file::make_folder(paths::INSTALL_FOLDER.as_ref(), 0o755)?;
            Draft::new(INSTALLED_AGENT.as_ref(), file::PROGRAM).replace(program)?;
        }
    }
    // On RHEL, sudo does not look in /usr/local/bin. This fails if the name is taken, or if /usr is
    // read-only, and the agent works without it.
    let _ = std::os::unix::fs::symlink(INSTALLED_AGENT, PACKAGED_AGENT);
    Ok(INSTALLED_AGENT)
}

fn is_packaged() -> bool {
    std::env::current_exe().is_ok_and(|running| running == Path::new(PACKAGED_AGENT))
}
