//! Taking out of a guest all that a join has put there.

use devvm_local::{Failure, Result, file};

use crate::identity::{Enrolled, IdentityFile, LastRenewal};
use crate::minion::service::MinionService;
use crate::minion::{Daemon, daemon, files, grains, precedence};
use crate::report::hooks;
use crate::system::{Guest, hostname, paths, units};

/// Leaves nothing of the identity. identity.json goes last, so that a retry can finish the rest.
pub fn undo(guest: &Guest, stored: &IdentityFile) -> Result<()> {
    if let Some(enrolled) = &stored.enrolled {
        if guest.is_live() {
            // First, so that the minion's stop is not reported.
            units::remove()?;
            if let Some(service) = MinionService::find() {
                service.disable_and_stop()?;
            }
            warn_if_still_running(guest, enrolled);
            if let Err(failure) = hostname::restore(guest, Some("localhost")) {
                failure.warn();
            }
        }
        precedence::remove_include(guest)?;
        files::remove(guest, enrolled)?;
        grains::remove(guest)?;
        hooks::remove(guest)?;
        // What the minion has fetched may hold its pillar.
        file::remove_folder(&guest.path(paths::MINION_CACHE))?;
    }
    LastRenewal::forget(guest)?;
    for path in [
        paths::CHECKED_SETTINGS,
        paths::RESTARTED,
        paths::REPORT_LOCK,
        paths::APPLY_LOCK,
        paths::STOPPED_RUN,
        paths::OWN_PILLAR,
    ] {
        file::remove(&guest.path(path))?;
    }
    file::remove(&guest.path(paths::IDENTITY))
}

fn warn_if_still_running(guest: &Guest, enrolled: &Enrolled) {
    if daemon::is_the_containers_command() {
        Failure::new("the minion still runs, since it is this container's command")
            .hint("stop or restart the container")
            .warn();
    } else if let Some(pid) = Daemon::find(guest, enrolled).map(|daemon| daemon.pid()) {
        Failure::new("the minion still runs, since no service controls it")
            .hint(format_args!("end it with `kill {pid}`"))
            .warn();
    }
}
