//! `devvm-agent mend`

use devvm_local::Result;

use crate::identity::IdentityFile;
use crate::join::reconnect;
use crate::report;
use crate::system::Guest;

pub fn run(guest: &Guest) -> Result<()> {
    let stored = IdentityFile::read(guest)?;
    let enrolled = stored.require_enrolled()?;
    let reported = report::send_with_retries(guest, &stored);
    if guest.is_live() {
        reconnect::restart_if_stuck(guest, enrolled)?;
    }
    reported
}
