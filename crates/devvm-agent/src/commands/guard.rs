//! `devvm-agent guard`

use devvm_local::Result;

use crate::guest::Guest;
use crate::state::State;

/// Takes no lock, since a join restarts the minion while it holds it. Only proof of a copy keeps the
/// minion down, and an unreadable identity is none.
pub fn run(guest: &Guest) -> Result<()> {
    let state = State::read(guest).inspect_err(|failure| failure.warn()).unwrap_or_default();
    state.enrolled.map_or(Ok(()), |enrolled| enrolled.identity.check_is_own(guest))
}
