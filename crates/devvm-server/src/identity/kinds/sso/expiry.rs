//! Ending each sign-in after `sign_in_lasts`. Some providers vouch for a disabled account for ever.
//!
//! This goes by the time of day, so that the server's downtime extends nobody's stay. If that clock
//! jumps and is set right, or the setting grows, the sign-ins count again.

use jiff::Timestamp;

use super::sign_ins::SignIns;
use crate::model::Result;
use crate::settings::Purpose;

impl SignIns {
    /// For a server's start. A sign-in that was stored without its time counts from now.
    pub async fn resume(&self) -> Result<()> {
        let mut writer = self.store.write().await?;
        writer.fill_in_sign_in_times(self.clock.now()).await?;
        writer.commit().await?;
        self.expire_old(true).await
    }

    /// The people's logins and keys stop at once. Their recheck, which is then due, starts the grace.
    ///
    /// Only `with_new_settings` is an earlier expiry taken back. Otherwise two servers whose settings
    /// differ would undo each other's work without end.
    pub async fn expire_old(&self, with_new_settings: bool) -> Result<()> {
        let settings = self.policy.settings();
        for (_, provider) in settings.providers_for(Purpose::People) {
            let now = self.clock.now();
            let oldest = now - provider.sign_in_lasts.0;
            let marked_after = if with_new_settings {
                Timestamp::MIN
            } else {
                now
            };
            loop {
                let mut reader = self.store.read_for_chore().await?;
                let people = reader
                    .sign_ins_to_mark_by_age(provider.issuer.as_str(), oldest, marked_after)
                    .await?;
                drop(reader);
                if people.is_empty() {
                    break;
                }
                let mut writer = self.store.write().await?;
                writer.mark_by_age(&people, oldest, now).await?;
                writer.commit_batch().await?;
            }
        }
        Ok(())
    }
}
