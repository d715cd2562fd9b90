//! Finding the VMs whose credential has ended without them, as in a registry that was restored or
//! upgraded.

use super::ending::with_its_owner;
use crate::identity::Validity;
use crate::model::{Cause, Result};
use crate::settings::Settings;
use crate::store::{PAGE, Scope, Store};

/// Notes each such VM as ended. A start of the server and `vm restore` do this first.
pub async fn end_vms_of_ended_credentials(store: &Store, settings: &Settings) -> Result<()> {
    let mut writer = store.write().await?;
    writer.end_vms_of_removed_people(&with_its_owner()).await?;
    writer.commit().await?;

    // A revocation is final, so finding them needs no lock.
    let mut reader = store.read_for_report().await?;
    let mut invalid = Validity::all_invalid(&mut reader, &Scope::Everyone, settings).await?;
    drop(reader);
    invalid.retain(|(_, validity)| *validity == Validity::Revoked);
    let revoked: Vec<_> = invalid
        .into_iter()
        .map(|(credential, _)| credential)
        .collect();
    let reason = Cause::Revoked.worded("its login or service key was revoked");
    for page in revoked.chunks(PAGE) {
        let mut writer = store.write().await?;
        writer.end_vms_of(page, &reason).await?;
        writer.commit_batch().await?;
    }
    Ok(())
}
