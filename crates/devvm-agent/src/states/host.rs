//! The host that has asked for a run: telling it how the run goes, and learning that it wants no more.

use std::io::{self, Write};
use std::time::Duration;

use devvm_local::file::{self, Draft};
use devvm_local::{Failure, Result};
use devvm_protocol::Digest;
use devvm_protocol::apply::Event;

use crate::system::{Guest, paths, wait};

/// Fails if the host has gone, which SSH passes on by closing the pipe.
pub fn tell_host(event: &Event) -> Result<()> {
    let line = serde_json::to_string(event).map_err(io::Error::from)? + "\n";
    (io::stderr().write_all(line.as_bytes())).map_err(|_| Failure::new("the host has gone"))
}

/// Has the agent that applies states end this run, and waits for that. Docker and LXD keep a
/// command's pipes open when their client has gone, so the host must say so itself.
pub fn stop(guest: &Guest, run: Digest) -> Result<()> {
    Draft::new(&guest.path(paths::STOPPED_RUN), file::PRIVATE).replace(run.to_string())?;
    // If the lock stays held, the run is still waiting for its turn, and will never begin.
    wait::until(Duration::from_secs(10), || {
        file::try_lock(&guest.path(paths::APPLY_LOCK)).is_ok_and(|lock| lock.is_some())
    });
    Ok(())
}

pub fn check_is_wanted(guest: &Guest, run: Option<Digest>) -> Result<()> {
    match run {
        Some(run) if file::holds(&guest.path(paths::STOPPED_RUN), run.to_string())? => {
            Err(Failure::new("the host has stopped this run"))
        }
        _ => Ok(()),
    }
}
