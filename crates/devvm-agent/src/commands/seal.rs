//! `devvm-agent seal`

use devvm_local::{Result, terminal};

use crate::identity::IdentityFile;
use crate::join::undo;
use crate::system::Guest;

/// The server is not told: this may be a copy, whose original still needs the key.
pub fn run(guest: &Guest) -> Result<()> {
    let _lock = guest.lock()?;
    let stored = IdentityFile::read(guest)?;
    undo(guest, &stored)?;
    terminal::note("Sealed: this disk holds no identity, and each copy will draw its own.");
    if let Some(enrolled) = stored.enrolled {
        let id = enrolled.identity.id;
        terminal::note(format_args!(
            "{id} stays on the master until this machine joins again, is destroyed or lapses."
        ));
    }
    Ok(())
}
