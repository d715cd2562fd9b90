//! How many VMs have come and gone, day by day.

use jiff::Timestamp;

use crate::store::engine::{Reader, Result, query};
use crate::store::tables::Scope;

const DAY_MS: i64 = 24 * 60 * 60 * 1000;

/// One day, in UTC.
#[derive(Default, Clone, Copy)]
pub struct Turnover {
    pub joins: u32,
    /// With lapses, since those take a key off the master too.
    pub removals: u32,
}

impl Reader {
    /// Today, and before it each day that the audit trail has and that began after `since`.
    pub async fn turnover(
        &mut self,
        scope: &Scope,
        since: Timestamp,
        now: Timestamp,
    ) -> Result<Vec<Turnover>> {
        let day_of = |moment: Timestamp| moment.as_millisecond() / DAY_MS;
        let oldest = query("SELECT MIN(at) AS at FROM events");
        let oldest = oldest.fetch_one(self.connection()).await?;
        let oldest = oldest.maybe_time("at")?.unwrap_or(now);
        let today = day_of(now);
        let first = day_of(oldest).max(day_of(since) + 1).min(today);
        let start = first * DAY_MS;

        let mut select = query(format!(
            "SELECT (at - {start}) / {DAY_MS} AS day, shift, COUNT(*) AS vms FROM events
             WHERE shift <> 0 AND at >= {start}"
        ));
        if !matches!(scope, Scope::Everyone) {
            select = select.then(" AND vm IN (SELECT id FROM vms WHERE true");
            select = scope.narrow(select).then(")");
        }
        let select = select.then(" GROUP BY day, shift").once();

        let last = (today - first) as usize;
        let mut turnover = vec![Turnover::default(); last + 1];
        for row in select.fetch_all(self.connection()).await? {
            // Another server's clock may be a little ahead.
            let day = &mut turnover[(row.count("day")? as usize).min(last)];
            if row.number("shift")? > 0 {
                day.joins += row.count("vms")?;
            } else {
                day.removals += row.count("vms")?;
            }
        }
        Ok(turnover)
    }
}
