//! Prometheus metrics. Requests are counted as they end, and the rest is read at each scrape.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use devvm_protocol::causes::CauseList;
use devvm_protocol::message::VmState;
use devvm_protocol::{Code, GroupName};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry as Metrics;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::app::Registry;
use crate::ca::Certificates;
use crate::fleet::{FleetCounts, Totals};
use crate::masters::MasterStatus;
use crate::settings::Settings;
use crate::store::GroupSize;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Within the 10 s that Prometheus waits by default.
const READ_LIMIT: Duration = Duration::from_secs(8);
/// A guest can invent the ids of states, so their labels need an end.
const MOST_CAUSES: usize = 20;
type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct RequestMetrics {
    requests: Family<Labels, Counter>,
    latency: Family<Labels, Histogram, fn() -> Histogram>,
}

impl RequestMetrics {
    pub fn new() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 15));
        Self {
            requests: Family::default(),
            latency: Family::new_with_constructor(histogram),
        }
    }

    pub fn count(&self, route: &str, refusal: Option<Code>, took: Duration) {
        let outcome = refusal.map_or("ok".to_owned(), |code| code.to_string());
        let route = ("route", route.to_owned());
        self.latency
            .get_or_create(&vec![route.clone()])
            .observe(took.as_secs_f64());
        self.requests
            .get_or_create(&vec![route, ("outcome", outcome)])
            .inc();
    }
}

pub fn router(
    registry: Arc<Registry>,
    requests: RequestMetrics,
    tls: watch::Receiver<Certificates>,
) -> Router {
    let handler = async move || {
        let text = scrape(&registry, requests, &tls).await;
        ([(CONTENT_TYPE, OPEN_METRICS)], text)
    };
    Router::new().route("/metrics", get(move || handler.clone()()))
}

async fn scrape(
    registry: &Registry,
    requests: RequestMetrics,
    tls: &watch::Receiver<Certificates>,
) -> String {
    let mut metrics = Metrics::with_prefix("devvm");
    metrics.register(
        "requests",
        "Requests by route and outcome",
        requests.requests,
    );
    metrics.register(
        "request_duration_seconds",
        "The time to answer",
        requests.latency,
    );

    let help = "When a certificate in use ends";
    let expiries = gauge(&mut metrics, "certificate_expiry_timestamp_seconds", help);
    for (name, at) in tls.borrow().expiries() {
        expiries
            .get_or_create(&vec![("certificate", name.to_owned())])
            .set(at.as_second());
    }

    let stopped = gauge(
        &mut metrics,
        "chore_stopped",
        "1 if a chore keeps failing, or hangs",
    );
    for (chore, has_stopped) in registry.fleet.chores.all() {
        let labels = vec![("chore", chore.to_owned())];
        stopped.get_or_create(&labels).set(has_stopped.into());
    }

    let (health, totals, counts) = tokio::join!(
        registry.fleet.clone().health_in_time(),
        timeout(READ_LIMIT, registry.fleet.totals()),
        timeout(READ_LIMIT, registry.fleet.counts_and_causes(MOST_CAUSES))
    );
    // If the database does not answer, its figures are left out, and `healthy` is 0.
    let totals = totals.ok().and_then(Result::ok);
    if let Some(totals) = &totals {
        add_groups(&mut metrics, &registry.settings(), totals);
        add_masters(&mut metrics, &totals.masters);
        let help = "People whose identity provider gave no verdict at their last check";
        let unchecked = gauge(&mut metrics, "unchecked_people", help);
        unchecked
            .get_or_create(&Vec::new())
            .set(totals.unchecked_people.count.into());
    }
    if let Ok(Ok((counts, causes))) = &counts {
        add_health(&mut metrics, &registry.settings(), counts);
        add_causes(&mut metrics, causes);
    }
    let is_healthy = health.is_ok() && totals.is_some();
    let healthy = gauge(&mut metrics, "healthy", "1 if a VM could enrol now");
    healthy.get_or_create(&Vec::new()).set(is_healthy.into());

    let mut text = String::new();
    encode(&mut text, &metrics).expect("a string takes any text");
    text
}

fn add_groups(metrics: &mut Metrics, settings: &Settings, totals: &Totals) {
    let vms = gauge(metrics, "vms", "VMs by group and state");
    let set_size = |group: &GroupName, state: VmState, count: u32| {
        let labels = vec![("group", group.to_string()), ("state", state.to_string())];
        vms.get_or_create(&labels).set(count.into());
    };
    // The database has no row for a state that none of a group's VMs has been in.
    for group in settings.groups.keys() {
        for state in [VmState::Active, VmState::Lapsed, VmState::Removed] {
            set_size(group, state, 0);
        }
    }
    for GroupSize {
        group,
        state,
        count,
    } in &totals.group_sizes
    {
        set_size(group, *state, *count);
    }

    let help = "VMs that are due to lapse, and that the cap spares";
    let held_back = gauge(metrics, "lapses_held_back", help);
    for (group, count) in &totals.lapses_held_back {
        held_back
            .get_or_create(&vec![("group", group.to_string())])
            .set(*count as i64);
    }
}

fn add_health(metrics: &mut Metrics, settings: &Settings, counts: &FleetCounts) {
    let vms = gauge(
        metrics,
        "vm_health",
        "VMs that are not removed, by group and health",
    );
    let groups: BTreeSet<_> = settings.groups.keys().chain(counts.groups()).collect();
    for group in groups {
        for (health, count) in counts.by_health(Some(group)) {
            let labels = vec![("group", group.to_string()), ("health", health.to_string())];
            vms.get_or_create(&labels).set(count.into());
        }
    }
}

fn add_causes(metrics: &mut Metrics, list: &CauseList) {
    let vms = gauge(
        metrics,
        "cause_vms",
        "VMs with each of the commonest causes",
    );
    let owners = gauge(metrics, "cause_owners", "The owners of those VMs");
    for it in &list.causes {
        let labels = vec![("kind", it.kind.clone()), ("name", it.name.clone())];
        vms.get_or_create(&labels).set(it.vms.into());
        owners.get_or_create(&labels).set(it.owners.into());
    }
    let all = gauge(metrics, "causes", "Different causes, the rarer ones too");
    (all.get_or_create(&Vec::new())).set(list.causes.len() as i64 + i64::from(list.more));
}

fn add_masters(metrics: &mut Metrics, masters: &[MasterStatus]) {
    let owed = gauge(
        metrics,
        "owed_keys",
        "Keys yet to be written to or removed from a master",
    );
    let lost = gauge(metrics, "lost_keys", "Keys that wait for vm restore");
    let unrotated = gauge(
        metrics,
        "unrotated_removals",
        "Removals that wait for a new AES key",
    );
    let is_served = gauge(metrics, "master_served", "1 if a master's server runs");
    let is_overdue = gauge(
        metrics,
        "rotation_overdue",
        "1 if a master has not made the new AES key that it was asked for",
    );
    for status in masters {
        let MasterStatus { master, served, .. } = status;
        let labels = vec![("master", master.name.clone())];
        owed.get_or_create(&labels).set(master.owed.into());
        lost.get_or_create(&labels).set(master.lost.into());
        unrotated
            .get_or_create(&labels)
            .set(master.unrotated.into());
        (is_overdue.get_or_create(&labels)).set(status.rotation_is_overdue.into());
        is_served.get_or_create(&labels).set((*served).into());
    }
}

/// Adds a gauge, and returns a handle with which to set it.
fn gauge(metrics: &mut Metrics, name: &str, help: &str) -> Family<Labels, Gauge> {
    let family = Family::default();
    metrics.register(name, help, family.clone());
    family
}
