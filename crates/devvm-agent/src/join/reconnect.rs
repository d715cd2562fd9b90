//! The last resort for a daemon that does not connect again by itself, as after its master's name
//! has got another address.

use devvm_client::master;
use devvm_local::Result;
use devvm_local::file::{self, Draft};

use crate::identity::Enrolled;
use crate::minion::{Daemon, Jobs, Minion, SaltCall};
use crate::system::{Guest, paths};

/// Restarts a daemon that has no connection though its master is in reach, and that runs no job.
/// It does so only once, until the daemon has been connected again.
pub fn restart_if_stuck(guest: &Guest, enrolled: &Enrolled) -> Result<()> {
    let mark = guest.path(paths::RESTARTED);
    let (Some(daemon), Some(salt_call)) = (Daemon::find(guest, enrolled), SaltCall::find()) else {
        return Ok(());
    };
    if daemon.is_connected() {
        return file::remove(&mark);
    }
    if mark.exists() || master::reach(&enrolled.master).is_err() {
        return Ok(());
    }
    let minion = Minion::inspect(guest, enrolled, salt_call)?;
    let Some(service) = minion.service.filter(|_| !minion.connects_soon()) else {
        return Ok(());
    };
    // A join that is under way sees to the minion itself.
    let Some(_lock) = guest.try_lock()? else {
        return Ok(());
    };
    // The daemon's watcher calls again in a minute.
    if !daemon.is_alive() || Jobs::All.running(guest).next().is_some() {
        return Ok(());
    }
    Draft::new(&mark, file::PRIVATE).replace("")?;
    minion.restart(service)
}
