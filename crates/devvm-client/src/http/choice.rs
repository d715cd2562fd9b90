//! Choosing among a server's addresses.
//!
//! They are asked for `/healthz` in turn, each with a short head start, so that one that is silent
//! costs little and no request is sent twice. Addresses that were given go before those that the
//! server has announced, and those that were found earlier go before a new search.

use std::time::Duration;

use devvm_protocol::{Address, Discovery, ServerUrl};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reqwest::Method;
use tokio::time::{Instant, sleep, timeout};

use super::connection::{Call, Connection};
use super::{Client, Error, Fault, locked};

const HEAD_START: Duration = Duration::from_millis(300);

enum Step {
    Probe(ServerUrl),
    Search(Discovery),
}

enum Outcome {
    Healthy(Connection),
    /// It is the right server, and may still do what needs no master.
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
            let outcome = tokio::select! {
                outcome = running.next() => outcome,
                () = sleep(HEAD_START), if !steps.is_empty() => continue,
            };
            match outcome {
                None => return unhealthy.ok_or_else(|| Error::among(failures)),
                Some(Outcome::Healthy(connection)) => return Ok(connection),
                Some(Outcome::Unhealthy(connection)) => unhealthy = unhealthy.or(Some(connection)),
                Some(Outcome::Failed(error)) => failures.push(error),
                Some(Outcome::Found(urls)) => {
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
    async fn take(&self, step: Step, deadline: Instant) -> Outcome {
        let left = deadline
            .saturating_duration_since(Instant::now())
            .mul_f32(0.8);
        let url = match step {
            Step::Probe(url) => url,
            Step::Search(discovery) => {
                return search(&discovery, left).await.map_or_else(
                    |fault| Outcome::Failed(Error::new(&discovery, fault)),
                    Outcome::Found,
                );
            }
        };
        let connection = match self.connect(&url) {
            Ok(connection) => connection,
            Err(error) => return Outcome::Failed(error),
        };
        let health = Call::new(Method::GET, "/healthz");
        match timeout(left, connection.send(&health))
            .await
            .unwrap_or(Err(Fault::TimedOut(left)))
        {
            Ok(_) => Outcome::Healthy(connection),
            // That is for its operator to mend. It still enrols and removes VMs.
            Err(Fault::Refused { problem, .. })
                if problem.code == devvm_protocol::Code::ChoreStopped =>
            {
                Outcome::Healthy(connection)
            }
            Err(Fault::Refused { .. } | Fault::Status { .. }) => Outcome::Unhealthy(connection),
            Err(fault) => Outcome::Failed(self.error_at(&url, fault)),
        }
    }
}

async fn search(discovery: &Discovery, limit: Duration) -> Result<Vec<ServerUrl>, Fault> {
    let patience = crate::aws::Patience {
        limit,
        progress: |_| (),
    };
    match crate::aws::discover(discovery, patience).await {
        Ok(found) => Ok(found
            .iter()
            .map(|found| discovery.url_at(found.address))
            .collect()),
        Err(error) => Err(Fault::NotFound {
            why: error.to_string(),
            hint: error.hint,
        }),
    }
}
