//! Sending the report to the server.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::{Context, Result};
use devvm_protocol::Code;

use super::gather::gather;
use crate::identity::IdentityFile;
use crate::system::Guest;

/// The server takes another report this long after it has refused one as too many.
const PAUSE: Duration = Duration::from_secs(6);

/// Only warns of a failure, for a command that has done its own work already.
pub fn send_or_warn(guest: &Guest, stored: &IdentityFile) {
    if let Err(failure) = send(guest, stored, Client::SHORT_TIMEOUT, 0) {
        failure.warn();
    }
}

/// Waits and tries again if the server says that this guest has sent too many.
pub fn send_with_retries(guest: &Guest, stored: &IdentityFile) -> Result<()> {
    send(guest, stored, Client::TIMEOUT, 2)
}

fn send(guest: &Guest, stored: &IdentityFile, timeout: Duration, retries: u32) -> Result<()> {
    let enrolled = stored.require_enrolled()?;
    if enrolled.is_by_webhook() {
        return Ok(());
    }
    let identity = &enrolled.identity;
    identity.check_is_own(guest)?;
    let client = stored.client_with(identity, timeout)?;

    // Without this lock, an earlier report could arrive after a later one.
    let turn = guest.lock_reports()?;
    let mut report = gather(guest, enrolled);
    report.sent_at = Some(jiff::Timestamp::now());
    let Err(error) = client.report(&identity.token, &report) else {
        return Ok(());
    };
    drop(turn);
    match error.code() {
        Some(Code::TooManyReports) if retries > 0 => {
            std::thread::sleep(PAUSE);
            send(guest, stored, timeout, retries - 1)
        }
        _ => Err(error).context("cannot tell the server how this VM is doing"),
    }
}
