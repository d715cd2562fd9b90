//! How many VMs have come and gone, day by day.

use jiff::Timestamp;

use crate::store::engine::{Reader, Result, query};
use crate::store::tables::{DAY_MS, Scope};

/// One day, in UTC.
#[derive(Default, Clone, Copy)]
pub struct Turnover {
    pub joins: u32,
    /// The VMs that became active without joining: by a restore, or by an import.
    pub other_arrivals: u32,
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

        let select = match scope {
            Scope::Everyone | Scope::Group(_) => {
                "SELECT (day - $1) / $2 AS days, action, shift FROM turnover AS vms WHERE day >= $1"
            }
            Scope::Own(..) | Scope::These(_) => {
                "SELECT (at - $1) / $2 AS days, action, shift FROM vms JOIN events ON vm = vms.id
                 WHERE shift <> 0 AND at + 0 >= $1"
            }
        };
        let select = scope.narrow(query(select).bind(start).bind(DAY_MS));

        let last = (today - first) as usize;
        let mut turnover = vec![Turnover::default(); last + 1];
        for row in select.fetch_all(self.connection()).await? {
            // Another server's clock may be a little ahead.
            let day = &mut turnover[(row.count("days")? as usize).min(last)];
            let shift = row.number("shift")?;
            *match row.text("action")? {
                _ if shift < 0 => &mut day.removals,
                "enrol" | "rejoin" => &mut day.joins,
                _ => &mut day.other_arrivals,
            } += shift.unsigned_abs() as u32;
        }
        Ok(turnover)
    }
}
