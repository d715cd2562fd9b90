//! Keeping the agent's own program where units and people find it.

use std::path::Path;

use devvm_local::Result;
use devvm_local::file::{self, Draft};
use rustix::fs::{Access, access};
use rustix::io::Errno;

use super::paths::{self, INSTALLED_AGENT, PACKAGED_AGENT, SPARE_AGENT};

/// Where the agent is once `install` has run.
pub fn path() -> &'static str {
    let is_read_only = || access(folder_of(INSTALLED_AGENT), Access::WRITE_OK) == Err(Errno::ROFS);
    match running_in_place() {
        Some(place) => place,
        None if Path::new(SPARE_AGENT).exists() || is_read_only() => SPARE_AGENT,
        None => INSTALLED_AGENT,
    }
}

/// Returns `path`. The agent may have been run from /tmp or a shared folder, which a timer cannot
/// rely on.
pub fn install() -> Result<&'static str> {
    let place = path();
    if running_in_place().is_none() {
        let program = std::fs::read(paths::RUNNING_AGENT)?;
        if !file::holds(place.as_ref(), &program)? {
            file::make_folder(folder_of(place), 0o755)?;
            Draft::new(place.as_ref(), file::PROGRAM).replace(program)?;
        }
    }
    // On RHEL, sudo does not look in /usr/local/bin. This fails if the name is taken, or if /usr is
    // read-only, and the agent works without it.
    let _ = std::os::unix::fs::symlink(place, PACKAGED_AGENT);
    Ok(place)
}

fn running_in_place() -> Option<&'static str> {
    let running = std::env::current_exe().ok()?;
    let mut places = [PACKAGED_AGENT, INSTALLED_AGENT, SPARE_AGENT].into_iter();
    places.find(|place| running == Path::new(place))
}

fn folder_of(program: &str) -> &Path {
    Path::new(program).parent().expect("it is in a folder")
}
