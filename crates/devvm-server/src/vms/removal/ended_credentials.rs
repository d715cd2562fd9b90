//! Finding the VMs whose credential has ended without them, as in a registry that was restored or
//! upgraded.

use super::ending::with_its_owner;
use crate::identity::Validity;
use crate::model::{Cause, Result};
use crate::settings::Settings;
use crate::store::{Scope, Store};

/// Notes each such VM as ended. A start of the server and `vm restore` do this first.
pub async fn end_vms_of_ended_credentials(store: &Store, settings: &Settings) -> Result<()> {
    let mut writer = store.write().await?;
    writer.end_vms_of_removed_people(&with_its_owner()).await?;
    let reason = Cause::Revoked.worded("its login or service key was revoked");
    for (credential, validity) in
        Validity::all_invalid(&mut writer, &Scope::Everyone, settings).await?
    {
        if validity == Validity::Revoked {
            writer.end_vms_of(&credential, &reason).await?;
        }
    }
    Ok(writer.commit().await?)
}
