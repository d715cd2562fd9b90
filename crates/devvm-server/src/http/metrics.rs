//! Prometheus metrics. Requests are counted as they end, and the rest is read at each scrape.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use devvm_protocol::message::VmState;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry as Page;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::authority::Certificates;
use crate::registry::{Registry, Result};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Within the 10 s that Prometheus waits by default.
const READ_LIMIT: Duration = Duration::from_secs(8);
type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct RequestMetrics {
    requests: Family<Labels, Counter>,
    latency: Family<Labels, Histogram, fn() -> Histogram>,
}

impl RequestMetrics {
    pub fn new() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 15));
        Self { requests: Family::default(), latency: Family::new_with_constructor(histogram) }
    }

    /// `outcome` is `ok`, or a refusal's code.
    pub fn count(&self, route: &str, outcome: String, took: Duration) {
        let route = ("route", route.to_owned());
        self.latency.get_or_create(&vec![route.clone()]).observe(took.as_secs_f64());
        self.requests.get_or_create(&vec![route, ("outcome", outcome)]).inc();
    }
}

pub fn router(
    registry: Arc<Registry>,
    requests: RequestMetrics,
    tls: watch::Receiver<Certificates>,
) -> Router {
    let scrape = async move || {
        let mut page = Page::with_prefix("devvm");
        page.register("requests", "Requests by route and outcome", requests.requests);
        page.register("request_duration_seconds", "The time to answer", requests.latency);
        let expiries = tls
            .borrow()
            .expiries()
            .map(|(name, at)| (vec![("certificate", name.to_owned())], at.as_second()))
            .collect();
        gauge(
            &mut page,
            "certificate_expiry_timestamp_seconds",
            "When a certificate in use ends",
            expiries,
        );
        // What the database cannot tell is left out, and this says so.
        let read = timeout(READ_LIMIT, fleet(&mut page, &registry));
        let is_healthy =
            matches!(tokio::join!(registry.clone().timely_health(), read), (Ok(()), Ok(Ok(()))));
        gauge(
            &mut page,
            "healthy",
            "1 if a VM could enrol now",
            vec![(Vec::new(), is_healthy.into())],
        );
        let mut text = String::new();
        encode(&mut text, &page).expect("a string takes any text");
        ([(CONTENT_TYPE, OPEN_METRICS)], text)
    };
    Router::new().route("/metrics", get(move || scrape.clone()()))
}

async fn fleet(page: &mut Page, registry: &Registry) -> Result<()> {
    let (settings, masters) = (registry.settings(), registry.masters().await?);
    // A later value replaces an earlier, so each group has its zeros.
    let states = [VmState::Active, VmState::Lapsed, VmState::Removed];
    let zeros =
        settings.groups.keys().flat_map(|group| states.map(|state| (group.clone(), state, 0)));
    let sizes = zeros.collect::<Vec<_>>().into_iter().chain(registry.group_sizes().await?);
    let sizes = sizes.map(|(group, state, count)| {
        (vec![("group", group.to_string()), ("state", state.to_string())], count.into())
    });
    gauge(page, "vms", "VMs by group and state", sizes.collect());

    let zeros: Vec<_> = settings.groups.keys().map(|group| (group.clone(), 0)).collect();
    let held = zeros.into_iter().chain(registry.lapses_held_back().await?);
    let held = held.map(|(group, count)| (vec![("group", group.to_string())], count as i64));
    gauge(
        page,
        "lapses_held_back",
        "VMs past their lease that the cap on lapses spares",
        held.collect(),
    );

    let each = |value: &dyn Fn(&crate::store::MasterRecord) -> i64| {
        masters
            .iter()
            .map(|master| (vec![("master", master.name.clone())], value(master)))
            .collect()
    };
    gauge(
        page,
        "owed_keys",
        "Keys yet to be written to or removed from a master",
        each(&|it| it.owed.into()),
    );
    gauge(page, "lost_keys", "Keys that wait for vm restore", each(&|it| it.lost.into()));
    gauge(
        page,
        "unrotated_removals",
        "Removals that wait for a new AES key",
        each(&|it| it.unrotated.into()),
    );
    gauge(
        page,
        "master_served",
        "1 if a master's server runs",
        each(&|it| registry.is_served(it).into()),
    );
    Ok(())
}

fn gauge(page: &mut Page, name: &str, help: &str, samples: Vec<(Labels, i64)>) {
    let family = Family::<Labels, Gauge>::default();
    for (labels, value) in samples {
        family.get_or_create(&labels).set(value);
    }
    page.register(name, help, family);
}
