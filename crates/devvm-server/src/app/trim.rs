//! Forgetting what is no longer needed.
//!
//! A removed VM's row stays, so that its id cannot come back. So do service keys and persons, which
//! grow only with the company.

use jiff::SignedDuration;

use super::registry::Registry;
use crate::model::Result;
use crate::store::StaleRows;

/// Anyone can cause a refusal, so only this many are kept, however recent the others are.
const MOST_REFUSALS: u32 = 100_000;
/// After a ticket's expiry, so that its refusal can say "expired" and not "unknown".
const TICKET_KEPT_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
/// After a challenge's expiry, for any server whose clock is behind.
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
            StaleRows::events(long_ago),
            StaleRows::turnover(long_ago),
            StaleRows::tickets(now - TICKET_KEPT_FOR),
            StaleRows::challenges(now - CHALLENGE_KEPT_FOR),
            StaleRows::page_tokens(now),
        ];
        kinds.extend(surplus.map(StaleRows::refusals));
        kinds.extend(StaleRows::machines(long_ago));
        kinds.extend(StaleRows::logins(long_ago));
        for stale_rows in &kinds {
            self.forget_all(stale_rows).await?;
        }
        Ok(())
    }

    async fn forget_all(&self, stale_rows: &StaleRows) -> Result<()> {
        loop {
            let Some(batch) = self
                .store
                .read_for_chore()
                .await?
                .some_of(stale_rows)
                .await?
            else {
                return Ok(());
            };
            let mut writer = self.store.write().await?;
            writer.forget(stale_rows, batch).await?;
            writer.commit_batch().await?;
        }
    }
}
