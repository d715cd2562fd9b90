//! Forgetting what is no longer needed.
//!
//! A removed VM's row stays, so that its id cannot come back. So do service keys and persons, which
//! grow only with the company.

use jiff::SignedDuration;

use super::registry::Registry;
use crate::model::Result;
use crate::store::Leftovers;

/// Anyone can cause a refusal, so only this many are kept, however recent the others are.
const MOST_REFUSALS: u32 = 100_000;
/// After its expiry, so that its refusal can say "expired" and not "unknown".
const TICKET_KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// After its expiry, for any server whose clock is behind.
const CHALLENGE_KEPT_FOR: SignedDuration = SignedDuration::from_hours(1);

impl Registry {
    pub async fn trim(&self) -> Result<()> {
        let now = self.clock.now();
        let long_ago = now - self.settings().audit_retention.0;
        let surplus = self
            .store
            .read_for_chore()
            .await?
            .refusal_before(MOST_REFUSALS)
            .await?;

        let mut kinds = vec![
            Leftovers::events(long_ago),
            Leftovers::tickets(now - TICKET_KEPT_FOR),
            Leftovers::challenges(now - CHALLENGE_KEPT_FOR),
            Leftovers::page_tokens(now),
        ];
        kinds.extend(surplus.map(Leftovers::refusals));
        kinds.extend(Leftovers::machines(long_ago));
        kinds.extend(Leftovers::logins(long_ago));
        for leftovers in &kinds {
            self.forget_all(leftovers).await?;
        }
        Ok(())
    }

    async fn forget_all(&self, leftovers: &Leftovers) -> Result<()> {
        loop {
            let Some(batch) = self
                .store
                .read_for_chore()
                .await?
                .some_of(leftovers)
                .await?
            else {
                return Ok(());
            };
            let mut writer = self.store.write().await?;
            writer.forget(leftovers, batch).await?;
            writer.commit_batch().await?;
        }
    }
}
