//! Taking out of a guest all that a join has put there.

use devvm_local::{Result, file};

use crate::identity::{IdentityFile, LastRenewal};
use crate::minion::service::MinionService;
use crate::minion::{files, grains, precedence};
use crate::report::recorder;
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
            if let Err(failure) = hostname::restore(guest, Some("localhost")) {
                failure.warn();
            }
        }
        precedence::remove_include(guest)?;
        files::remove(guest, enrolled)?;
        grains::remove(guest)?;
        recorder::remove(guest)?;
        // What the minion has fetched may hold its pillar.
        file::remove_folder(&guest.path(paths::MINION_CACHE))?;
    }
    LastRenewal::forget(guest)?;
    file::remove(&guest.path(paths::REPORT_LOCK))?;
    file::remove(&guest.path(paths::IDENTITY))
}
