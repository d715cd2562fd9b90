//! `devvm-agent guard`

use devvm_local::Result;

use crate::guest::Guest;
use crate::state::State;

/// systemd runs this before it starts the minion, and a failure keeps the minion down. It fails
/// only if this guest is certainly a copy, and not if the identity is unreadable. It takes no lock,
/// since a join holds that while it restarts the minion.
pub fn run(guest: &Guest) -> Result<()> {
    let state = State::read(guest)
        .inspect_err(|failure| failure.warn())
        .unwrap_or_default();
    state
        .enrolled
        .map_or(Ok(()), |enrolled| enrolled.identity.check_is_own(guest))
}
