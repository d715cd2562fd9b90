//! `devvm-agent knock`

use std::time::{Duration, Instant};

use devvm_local::{Failure, Result, input};
use devvm_protocol::Ticket;

use crate::guest::Guest;
use crate::identity::State;
use crate::proof;
use crate::webhook::Knock;

const TIME_TO_INSTALL: Duration = Duration::from_secs(30 * 60);

/// It changes nothing in the guest, and so takes no lock.
pub fn run(guest: &Guest) -> Result<()> {
    let ticket: Ticket = input::read_stdin()?.parse()?;
    let hook =
        ticket.hook.as_ref().ok_or_else(|| Failure::new("that ticket is not for a webhook"))?;
    let knock = Knock::new(&ticket, hook, &State::read(guest)?.require_enrolled()?.identity.id);
    let started = Instant::now();
    while started.elapsed() < TIME_TO_INSTALL {
        if proof::salt_call()
            .is_some_and(|salt_call| knock.until_answered(&salt_call, Duration::ZERO).is_ok())
        {
            return Ok(());
        }
        std::thread::sleep(Duration::from_secs(1));
    }
    Err(Failure::new("Salt was not installed and accepted in time"))
}
