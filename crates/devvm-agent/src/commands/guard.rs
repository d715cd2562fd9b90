//! `devvm-agent guard`

use devvm_local::Result;

use crate::identity::IdentityFile;
use crate::minion::{SaltCall, files, precedence};
use crate::report::hooks;
use crate::system::Guest;

/// systemd runs this before it starts the minion, and a failure keeps the minion down. This fails
/// only if this guest is certainly a copy, and not if the identity is unreadable.
pub fn run(guest: &Guest) -> Result<()> {
    let stored = IdentityFile::read(guest)
        .inspect_err(|failure| failure.warn())
        .unwrap_or_default();
    let Some(enrolled) = stored.enrolled else {
        return Ok(());
    };
    enrolled.identity.check_is_own(guest)?;
    if let Err(failure) = mend_files(guest) {
        failure.warn();
    }
    Ok(())
}

/// A state or an installer may have changed the minion's files, and now restarts the minion.
fn mend_files(guest: &Guest) -> Result<()> {
    // An agent that holds the lock has just seen to the files, and waits for this start.
    let Some(_lock) = guest.try_lock()? else {
        return Ok(());
    };
    let stored = IdentityFile::read(guest)?;
    let enrolled = stored.require_enrolled()?;
    if files::first_stale(guest, enrolled)?.is_some() {
        files::write(guest, enrolled)?;
    }
    hooks::install(guest, enrolled)?;
    if guest.is_live()
        && (precedence::needs_watching(guest, enrolled) || precedence::may_name_a_user(guest))
        && let Some(salt_call) = SaltCall::find()
    {
        precedence::ensure(guest, enrolled, &salt_call)?;
    }
    Ok(())
}
