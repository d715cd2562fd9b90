//! `devvm-agent seal`

use devvm_local::{Result, terminal};

use crate::identity::IdentityFile;
use crate::join::undo;
use crate::minion::Jobs;
use crate::system::Guest;

#[derive(clap::Args)]
pub struct Args {
    /// For the host, which says itself what becomes of the key
    #[arg(long, hide = true, env = "DEVVM_SEAL_QUIETLY")]
    quiet: bool,
}

/// The server is not told: this may be a copy, whose original still needs the key.
pub fn run(guest: &Guest, args: &Args) -> Result<()> {
    Jobs::All.wait(guest)?;
    let _lock = guest.lock()?;
    let stored = IdentityFile::read(guest)?;
    undo(guest, &stored)?;
    if args.quiet {
        return Ok(());
    }
    terminal::note("Sealed: this disk holds no identity, and each copy will draw its own.");
    if let Some(enrolled) = stored.enrolled {
        let id = enrolled.identity.id;
        terminal::note(format_args!(
            "{id} stays on the master until this machine joins again, is destroyed or lapses."
        ));
    }
    Ok(())
}
