//! `devvm-agent seal`

use devvm_local::{Result, terminal};

use crate::identity::file::State;
use crate::join::set_up;
use crate::system::guest::Guest;

/// The server is not told: this may be a copy, whose original still needs the key.
pub fn run(guest: &Guest) -> Result<()> {
    let _lock = guest.lock()?;
    let state = State::read(guest)?;
    set_up::undo(guest, &state)?;
    terminal::note("Sealed: this disk holds no identity, and each copy will draw its own.");
    if let Some(enrolled) = state.enrolled {
        let id = enrolled.identity.id;
        terminal::note(format_args!(
            "{id} stays on the master until this machine joins again, is destroyed or lapses."
        ));
    }
    Ok(())
}
