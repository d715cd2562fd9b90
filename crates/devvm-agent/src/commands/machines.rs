//! `devvm-agent machines`

use devvm_local::{Result, terminal};

use crate::identity::file::State;
use crate::system::guest::Guest;

/// An identity counts whether it is this guest's own or a copy.
pub fn run(guest: &Guest) -> Result<()> {
    let State {
        enrolled, drawn, ..
    } = State::read(guest)?;
    let identities = enrolled.map(|it| it.identity).into_iter().chain(drawn);
    let machines: Vec<_> = identities.filter_map(|it| it.machine).collect();
    terminal::json(&machines)
}
