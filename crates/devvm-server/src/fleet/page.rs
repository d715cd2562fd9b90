//! What the fleet page shows. A developer gets their own VMs, and no sign of others. A lead or a
//! viewer gets the whole group.

use devvm_local::Failure;
use devvm_protocol::causes::CauseList;
use devvm_protocol::health::ListedVm;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::counts::FleetCounts;
use super::diagnosis::Requester;
use super::service::Fleet;
use crate::identity::Visitor;
use crate::model::{Operator, Result};
use crate::store::{Reader, Scope, Search, Show, Turnover, lease_clock};

const CHART_LENGTH: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_CAUSES: usize = 100;

pub struct FleetPage {
    /// About the server itself.
    pub warnings: Vec<Failure>,
    pub counts: FleetCounts,
    pub causes: CauseList,
    /// For a developer who sees only their own VMs: all that need attention, whatever the search is.
    pub own_in_need: Vec<ListedVm>,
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
        let mut warnings = match visitor {
            Visitor::Operator(operator) => self.operators_warnings(operator).await?,
            Visitor::Developer(_) => self.developers_warnings().await,
        };
        let requester = Requester::from(visitor);
        let scope = visitor.scope();
        // The page is of most use when something is broken, such as by a full disk.
        if self.note_due(&scope).await.is_err() {
            let what = "the database cannot be written, so these counts may be out of date";
            warnings.push(Failure::new(what));
        }

        let mut reader = self.store.read_for_report().await?;
        let counts = FleetCounts(reader.counts(&scope).await?);
        let causes = reader.causes(&scope, MOST_CAUSES).await?;
        let now = self.clock.now();
        let since = now - CHART_LENGTH.min(self.policy.settings().audit_retention.0);
        let turnover = reader.turnover(&scope, since, now).await?;

        let matches = reader.count_matches(&scope, search).await?;
        let mut matches_in_any_state = matches;
        let mut rows = Vec::new();
        if matches > 0 {
            rows = self.rows(&mut reader, visitor, search).await?;
        } else if search.show != Show::All {
            let wider = Search {
                show: Show::All,
                ..search.clone()
            };
            matches_in_any_state = reader.count_matches(&scope, &wider).await?;
        }

        let mut own_in_need = Vec::new();
        if let Scope::Own(owner_id, group) = &scope {
            let own = reader.vms_of(owner_id, group).await?;
            let ids: Vec<_> = own.into_iter().map(|vm| vm.id).collect();
            own_in_need = self.health_of(&mut reader, &ids).await?;
            // Among one's own few VMs, a lapsed one is worth a look too.
            own_in_need.retain(|it| it.health.is_unwell() || it.cause.is_some());
        }

        Ok(FleetPage {
            warnings,
            own_in_need: requester.diagnose_all(own_in_need),
            days: days(turnover, now, counts.active()),
            counts,
            causes,
            rows,
            matches,
            matches_in_any_state,
        })
    }

    async fn rows(
        &self,
        reader: &mut Reader,
        visitor: &Visitor,
        search: &Search,
    ) -> Result<Vec<(ListedVm, Option<SignedDuration>)>> {
        let settings = self.policy.settings();
        let leases = settings.groups.iter();
        let leases: Vec<_> = leases.map(|(name, group)| (name, group.lease.0)).collect();
        let hits = reader.search(&visitor.scope(), search, &leases).await?;
        let ids: Vec<_> = hits.iter().map(|hit| hit.id.clone()).collect();
        let mut vms = self.health_of(reader, &ids).await?;
        vms.sort_by_key(|it| ids.iter().position(|id| *id == it.vm.id));

        let clock = lease_clock::read(reader, &self.clock).await?;
        let left = hits.iter().map(|hit| Some(hit.lapses_on? - clock.reading));
        let listed = Requester::from(visitor).diagnose_all(vms);
        Ok(listed.into_iter().zip(left).collect())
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
        active =
            (active + turnover.removals).saturating_sub(turnover.joins + turnover.other_arrivals);
        date = date.yesterday().unwrap_or(date);
    }
    days.reverse();
    days
}
