//! The lease clock, and the VMs' renewals by it.

use std::ops::Range;

use devvm_protocol::message::VmState;
use devvm_protocol::{GroupName, VmId};
use jiff::{SignedDuration, Timestamp};

use crate::store::engine::{Reader, Result, Row, Writer, query};

/// A sign of life at `$2` puts off the moment at which a VM goes offline, or brings it back.
const SEEN: &str =
    "seen_at = $2, recheck_at = CASE WHEN recheck_at > 0 THEN recheck_at - seen_at + $2 ELSE 0 END";

/// `reading` is how long servers had run in all, as of `read_at`.
#[derive(Clone, Copy)]
pub struct LeaseClock {
    pub reading: SignedDuration,
    pub read_at: Timestamp,
}

pub(in crate::store) fn millis(time: SignedDuration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Reader {
    pub async fn lease_clock(&mut self) -> Result<LeaseClock> {
        let clock = |row: Row| {
            let reading = SignedDuration::from_millis(row.number("reading")?);
            Ok(LeaseClock {
                reading,
                read_at: row.time("read_at")?,
            })
        };
        query("SELECT * FROM lease_clock")
            .try_map(clock)
            .fetch_one(self.connection())
            .await
    }

    /// The VMs in that state that have an agent and have not renewed since that reading, the stalest
    /// first.
    pub async fn silent_vms(
        &mut self,
        group: &GroupName,
        state: VmState,
        since: SignedDuration,
        most: usize,
    ) -> Result<Vec<VmId>> {
        // The state is written out, since each has an index of its own.
        query(format!(
            "SELECT id FROM vms WHERE state = '{state}' AND group_name = $1 AND renewed_on <= $2
               AND token_digest IS NOT NULL
             ORDER BY renewed_on LIMIT $3",
        ))
        .bind(group.as_str())
        .bind(millis(since))
        .bind(most as i64)
        .try_map(|row: Row| row.parsed("id"))
        .fetch_all(self.connection())
        .await
    }

    pub async fn count_silent_vms(
        &mut self,
        group: &GroupName,
        since: SignedDuration,
    ) -> Result<u32> {
        let count = query(
            "SELECT COUNT(*) AS vms FROM vms WHERE state = 'active' AND group_name = $1
               AND renewed_on <= $2 AND token_digest IS NOT NULL",
        );
        let count = count.bind(group.as_str()).bind(millis(since));
        count.fetch_one(self.connection()).await?.count("vms")
    }

    pub async fn count_expired(
        &mut self,
        group: &GroupName,
        during: Range<Timestamp>,
    ) -> Result<u32> {
        let count = query(
            "SELECT COUNT(*) AS vms FROM vms
             WHERE group_name = $1 AND expired_at >= $2 AND expired_at < $3",
        )
        .bind(group.as_str())
        .bind(during.start.as_millisecond())
        .bind(during.end.as_millisecond());
        count.fetch_one(self.connection()).await?.count("vms")
    }
}

impl Writer {
    pub async fn set_lease_clock(&mut self, clock: LeaseClock) -> Result<()> {
        let update = query("UPDATE lease_clock SET reading = $1, read_at = $2");
        let update = update
            .bind(millis(clock.reading))
            .bind(clock.read_at.as_millisecond());
        update.execute(self.connection()).await?;
        Ok(())
    }

    pub async fn mark_renewed(&mut self, id: &VmId, clock: LeaseClock) -> Result<()> {
        query(format!(
            "UPDATE vms SET {SEEN}, renewed_on = $3 WHERE id = $1"
        ))
        .bind(id.as_str())
        .bind(clock.read_at.as_millisecond())
        .bind(millis(clock.reading))
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// For a VM that has called, but not to renew its lease.
    pub async fn mark_seen(&mut self, id: &VmId, now: Timestamp) -> Result<()> {
        query(format!("UPDATE vms SET {SEEN} WHERE id = $1"))
            .bind(id.as_str())
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// For a VM that has not called, and so has not been seen.
    pub async fn extend_lease(&mut self, id: &VmId, clock: LeaseClock) -> Result<()> {
        query("UPDATE vms SET renewed_on = $2 WHERE id = $1")
            .bind(id.as_str())
            .bind(millis(clock.reading))
            .execute(self.connection())
            .await?;
        Ok(())
    }

    pub async fn mark_expired(&mut self, id: &VmId, now: Timestamp) -> Result<()> {
        let update = query("UPDATE vms SET expired_at = $2 WHERE id = $1").bind(id.as_str());
        update
            .bind(now.as_millisecond())
            .execute(self.connection())
            .await?;
        Ok(())
    }
}
