//! `devvm-agent machines`

use devvm_local::{Result, terminal};

use crate::identity::IdentityFile;
use crate::system::Guest;

/// An identity counts whether it is this guest's own or a copy.
pub fn run(guest: &Guest) -> Result<()> {
    let IdentityFile {
        enrolled, pending, ..
    } = IdentityFile::read(guest)?;
    let identities = enrolled.map(|it| it.identity).into_iter().chain(pending);
    let machines: Vec<_> = identities.filter_map(|it| it.machine).collect();
    terminal::json(&machines)
}
