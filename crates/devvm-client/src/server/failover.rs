//! Choosing among a server's addresses.
//!
//! The addresses are asked for `/healthz` in turn, each with a short head start, so that one that
//! is silent costs little and no request is sent twice. Addresses that were given go before those
//! that the server has announced, and those that were found earlier go before a new search.

use std::time::Duration;

use devvm_protocol::{Address, Code, Discovery, ServerUrl};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reqwest::Method;
use tokio::time::{Instant, sleep, timeout};

use super::connection::{Call, Connection, locked};
use super::{Client, Error, Fault};
use crate::aws::{self, Retries};

const HEAD_START: Duration = Duration::from_millis(300);

enum Step {
    Probe(ServerUrl),
    Search(Discovery),
}

/// How a `Step` has ended.
enum Progress {
    Healthy(Connection),
    /// The right server, which may still do what needs no master.
    Unhealthy(Connection),
    Found(Vec<ServerUrl>),
    Failed(Error),
}

impl Client {
    pub(super) async fn choose(&self, deadline: Instant) -> Result<Connection, Error> {
        if let Some(only) = self.only_url() {
            return self.connect(&only);
        }
        let endpoint = self.endpoint();
        let mut steps: Vec<_> = endpoint
            .urls_to_try()
            .into_iter()
            .map(Step::Probe)
            .collect();
        if let Address::Discovered(discovery) = &endpoint.address {
            steps.push(Step::Search(discovery.clone()));
        }
        steps.reverse();
        let mut running = FuturesUnordered::new();
        let mut unhealthy = None;
        let mut failures = Vec::new();
        loop {
            running.extend(steps.pop().map(|step| self.take(step, deadline)));
            let progress = tokio::select! {
                progress = running.next() => progress,
                () = sleep(HEAD_START), if !steps.is_empty() => continue,
            };
            match progress {
                None => return unhealthy.ok_or_else(|| Error::among(failures)),
                Some(Progress::Healthy(connection)) => return Ok(connection),
                Some(Progress::Unhealthy(connection)) => unhealthy = unhealthy.or(Some(connection)),
                Some(Progress::Failed(error)) => failures.push(error),
                Some(Progress::Found(urls)) => {
                    let new = urls.iter().filter(|url| !endpoint.found.contains(url));
                    steps.extend(new.rev().cloned().map(Step::Probe));
                    locked(&self.endpoint).found = urls;
                }
            }
        }
    }

    /// `None` if there is a choice.
    pub(super) fn only_url(&self) -> Option<ServerUrl> {
        let endpoint = self.endpoint();
        match (&endpoint.address, endpoint.urls_to_try().as_slice()) {
            (Address::Listed(_), [only]) => Some(only.clone()),
            _ => None,
        }
    }

    /// Ends a little before the deadline, so that the error names this address or search, and is
    /// not just a time-out of the whole call.
    async fn take(&self, step: Step, deadline: Instant) -> Progress {
        let left = deadline
            .saturating_duration_since(Instant::now())
            .mul_f32(0.8);
        let url = match step {
            Step::Probe(url) => url,
            Step::Search(discovery) => {
                return search(&discovery, left).await.map_or_else(
                    |fault| Progress::Failed(Error::new(&discovery, fault)),
                    Progress::Found,
                );
            }
        };
        let connection = match self.connect(&url) {
            Ok(connection) => connection,
            Err(error) => return Progress::Failed(error),
        };
        let health = Call::new(Method::GET, "/healthz");
        match timeout(left, connection.send(&health))
            .await
            .unwrap_or(Err(Fault::TimedOut(left)))
        {
            Ok(_) => Progress::Healthy(connection),
            // A stopped chore is for the operator to mend. The server still enrols and removes VMs.
            Err(Fault::Refused { problem, .. }) if problem.code == Code::ChoreStopped => {
                Progress::Healthy(connection)
            }
            Err(Fault::Refused { .. } | Fault::Status { .. }) => Progress::Unhealthy(connection),
            Err(fault) => Progress::Failed(self.error_at(&url, fault)),
        }
    }
}

async fn search(discovery: &Discovery, limit: Duration) -> Result<Vec<ServerUrl>, Fault> {
    match aws::discover(discovery, Retries::silent(limit)).await {
        Ok(found) => Ok(found
            .iter()
            .map(|found| discovery.url_at(found.address))
            .collect()),
        Err(failure) => Err(Fault::NotFound {
            why: failure.to_string(),
            hint: failure.next_step().unwrap_or_default().to_owned(),
        }),
    }
}
