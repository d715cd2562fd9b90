//! How the last renewal ended. The timer runs unseen, so `status` shows this.

use devvm_local::record::Record;
use devvm_local::{Failure, Result, file, terminal};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::system::{Guest, paths};

#[derive(Serialize, Deserialize)]
pub struct LastRenewal {
    at: Timestamp,
    /// Absent if the renewal worked.
    error: Option<String>,
    hint: Option<String>,
}

impl Record for LastRenewal {
    const VERSION: u32 = 1;
}

impl LastRenewal {
    pub fn note(guest: &Guest, result: &Result<()>) -> Result<()> {
        let failure = result.as_ref().err();
        let renewal = Self {
            at: Timestamp::now(),
            error: failure.map(terminal::sanitize),
            hint: failure.and_then(Failure::next_step).map(terminal::sanitize),
        };
        renewal.save(&guest.path(paths::LAST_RENEWAL))
    }

    pub fn read(guest: &Guest) -> Result<Option<Self>> {
        Self::load(&guest.path(paths::LAST_RENEWAL))
    }

    pub fn forget(guest: &Guest) -> Result<()> {
        file::remove(&guest.path(paths::LAST_RENEWAL))
    }

    /// A few words on a renewal that worked.
    pub fn check(&self) -> Result<String> {
        let age = terminal::age(self.at);
        let Some(error) = &self.error else {
            return Ok(format!("it renewed its lease {age} ago"));
        };
        let again = "`systemctl start devvm-renew.service` tries again";
        let hint = match &self.hint {
            Some(hint) => format!("{hint}; {again}"),
            None => again.to_owned(),
        };
        let what = format!("the last renewal failed, {age} ago");
        Err(Failure::new(what).cause(error).hint(hint))
    }
}
