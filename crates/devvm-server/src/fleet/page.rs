//! What the fleet page shows. A developer gets their own VMs, and no sign of others. A lead or a
//! viewer gets the whole group.

use devvm_local::Failure;
use devvm_protocol::health::ListedVm;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::counts::FleetCounts;
use super::diagnosis::Requester;
use super::service::Fleet;
use crate::identity::Visitor;
use crate::model::{Operator, Result};
use crate::store::{HealthChoice, Scope, Search, Show, Turnover, lease_clock};

const CHART_LENGTH: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_IN_NEED: usize = 5;

pub struct FleetPage {
    /// About the server itself.
    pub warnings: Vec<Failure>,
    pub counts: FleetCounts,
    /// The first few that need attention, whatever the search is.
    pub in_need: Vec<ListedVm>,
    /// Only the days that are on record.
    pub days: Vec<Day>,
    /// Each with what is left of its lease.
    pub rows: Vec<(ListedVm, Option<SignedDuration>)>,
    pub matches: u32,
    /// If none matches: how many would, in any state.
    pub matches_in_any_state: u32,
}

pub struct Day {
    pub date: Date,
    /// At the day's end.
    pub active: u32,
    pub turnover: Turnover,
}

impl Fleet {
    pub async fn fleet(&self, visitor: &Visitor, search: &Search) -> Result<FleetPage> {
        let warnings = match visitor {
            Visitor::Operator(operator) => self.operators_warnings(operator).await?,
            Visitor::Developer(_) => self.developers_warnings().await,
        };
        let requester = Requester::from(visitor);
        let scope = visitor.scope();
        let settings = self.policy.settings();
        let leases = settings.groups.iter();
        let leases: Vec<_> = leases.map(|(name, group)| (name, group.lease.0)).collect();

        let mut reader = self.store.read_for_report().await?;
        let clock = lease_clock::read(&mut reader, &self.clock).await?;
        let now = clock.read_at;
        let rule = self.health_rule(&mut reader, &scope).await?;
        let counts = FleetCounts(reader.counts(&scope, &rule).await?);
        let since = now - CHART_LENGTH.min(settings.audit_retention.0);
        let turnover = reader.turnover(&scope, since, now).await?;

        let (found, matches) = reader.search(&scope, search, &rule, &leases).await?;
        let mut rows = Vec::new();
        for it in found {
            let time_left = it.lapses_on.map(|lapses_on| lapses_on - clock.reading);
            rows.push((requester.diagnose(it.vm_health), time_left));
        }
        let mut matches_in_any_state = matches;
        if matches == 0 && search.show != Show::All {
            let wider = Search {
                show: Show::All,
                ..search.clone()
            };
            (_, matches_in_any_state) = reader.search(&scope, &wider, &rule, &leases).await?;
        }

        let mut in_need = Vec::new();
        if let Scope::Own(..) = scope {
            // Among one's own few VMs, a lapsed one is worth a look too.
            let (all, _) = reader
                .search(&scope, &Search::default(), &rule, &leases)
                .await?;
            in_need.extend(all.into_iter().map(|it| it.vm_health));
            in_need.retain(|it| it.health.is_unwell() || it.cause.is_some());
        } else if counts.unwell() > 0 {
            let unwell = Search {
                health: HealthChoice::Unwell,
                ..Search::default()
            };
            let (worst, _) = reader.search(&scope, &unwell, &rule, &leases).await?;
            in_need.extend(worst.into_iter().map(|it| it.vm_health));
        }
        in_need.truncate(MOST_IN_NEED);

        Ok(FleetPage {
            warnings,
            in_need: requester.diagnose_all(in_need),
            days: days(turnover, now, counts.active()),
            counts,
            rows,
            matches,
            matches_in_any_state,
        })
    }

    /// What `devvm-server doctor` would warn of.
    async fn operators_warnings(&self, operator: &Operator) -> Result<Vec<Failure>> {
        let mut warnings = Vec::new();
        warnings.extend(self.health().await.err().map(Failure::from));
        let chores = self.chores.check_none_has_stopped();
        warnings.extend(chores.err().map(Failure::from));
        let by_link = self.warnings(operator).await?;
        warnings.extend(by_link.into_iter().map(|(_, failure)| failure));
        warnings.extend(self.reconciler.check_rotation().await.err());
        Ok(warnings)
    }

    async fn developers_warnings(&self) -> Vec<Failure> {
        match self.health().await {
            Ok(()) => Vec::new(),
            Err(_) => {
                vec![Failure::new("the server cannot enrol VMs now").hint("tell its operator")]
            }
        }
    }
}

/// Only today's number of active VMs is on record, so the earlier ones are counted back from it.
fn days(turnover: Vec<Turnover>, now: Timestamp, mut active: u32) -> Vec<Day> {
    let mut date = Offset::UTC.to_datetime(now).date();
    let mut days = Vec::new();
    for turnover in turnover.into_iter().rev() {
        days.push(Day {
            date,
            active,
            turnover,
        });
        active = (active + turnover.removals).saturating_sub(turnover.joins);
        date = date.yesterday().unwrap_or(date);
    }
    days.reverse();
    days
}
