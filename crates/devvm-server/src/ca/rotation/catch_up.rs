//! Making this server's folder, and the CAs that it uses, match the database.

use devvm_local::{Failure, Result, file};
use devvm_protocol::Digest;

use super::announcement::CaRotation;
use crate::blocking::blocking;
use crate::ca::authorities::Authorities;
use crate::ca::authority::Ca;
use crate::ca::sealing::Sealer;
use crate::model::Refusal;
use crate::settings::Folder;
use crate::store::AuthorityRecord;

/// What the next CA is sealed as, on its way to the other servers.
pub(super) const HANDOVER: &str = "next CA";

impl CaRotation {
    pub async fn catch_up(&self) -> Result<()> {
        if self
            .record()
            .await?
            .is_none_or(|record| self.matches(&record))
        {
            return Ok(());
        }

        // Read again under the lock, or a slow process could undo in the folder what a later step did.
        let path = self.folder.locks().join("ca");
        let _lock = blocking(move || file::lock(&path)).await?;
        let Some(record) = self.record().await? else {
            return Ok(());
        };
        let next_pin = record.next_pin;
        let folder = self.folder.clone();
        let authorities = blocking(move || match_folder(&folder, &record)).await?;
        self.authorities.replace(authorities);
        self.next_pin.send_replace(next_pin);
        Ok(())
    }

    fn matches(&self, record: &AuthorityRecord) -> bool {
        record.pins() == self.authorities.get().pins()
            && record.next_pin == *self.next_pin.borrow()
            && record.next_pin.is_some() == self.folder.next_ca().exists()
    }

    async fn record(&self) -> Result<Option<AuthorityRecord>, Refusal> {
        Ok(self.store.read().await?.authority().await?)
    }
}

/// This blocks.
fn match_folder(folder: &Folder, record: &AuthorityRecord) -> Result<Authorities> {
    let mut own = Ca::read(folder)?;
    if record.next_pin.is_none() {
        if own.pin() != record.pin {
            own = fetch_next(folder, &own, record)?;
            own.write(folder)?;
        }
        file::remove(&folder.next_ca())?;
        return Ok(Authorities::only(own));
    }

    if own.pin() != record.pin {
        // This server was stopped at the last `ca finish`, and has had that CA as its next.
        own = stored_next(folder, record.pin)?.ok_or_else(|| lacks(record.pin))?;
        own.write(folder)?;
    }
    let next = fetch_next(folder, &own, record)?;
    let (signing, vouching) = match record.is_switched {
        true => (next, own),
        false => (own, next),
    };
    Ok(Authorities {
        signing,
        vouching: Some(vouching),
    })
}

/// The record's newest CA, which is afterwards in the folder as its next one.
fn fetch_next(folder: &Folder, own: &Ca, record: &AuthorityRecord) -> Result<Ca> {
    let pin = record.newest_pin();
    if let Some(stored) = stored_next(folder, pin)? {
        return Ok(stored);
    }
    let sealed = record.handover.as_deref().unwrap_or_default();
    let text = Sealer::new(own.secret()).open(HANDOVER, sealed);
    let next = Ca::from_text(&text.ok_or_else(|| lacks(pin))?)?;
    next.write_as_next(folder)?;
    Ok(next)
}

fn stored_next(folder: &Folder, pin: Digest) -> Result<Option<Ca>> {
    Ok(Ca::read_next(folder)?.filter(|next| next.pin() == pin))
}

fn lacks(pin: Digest) -> Failure {
    Failure::new(format_args!(
        "the registry uses the CA with the pin {pin}, which this folder lacks"
    ))
    .hint("copy ca.pem, ca.key and any next-ca.key from another server's folder, or the latest backup")
}
