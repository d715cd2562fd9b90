//! The masters' addresses, as guests are told them. An entry of `masters` may be a discovery
//! string.

use std::collections::HashSet;
use std::net::UdpSocket;
use std::time::Duration;

use devvm_client::aws::{self, Retries};
use devvm_local::Failure;
use devvm_protocol::{Code, Discovery, Host};
use tokio::sync::Mutex;

use crate::blocking::blocking;
use crate::model::{Policy, Refusal, Result};
use crate::settings::{MasterAddress, Settings};

/// Less than a client waits, so that it gets our error and not its own time-out.
const TIMEOUT: Duration = Duration::from_secs(7);

pub struct Addresses {
    policy: Policy,
    found: Mutex<Resolved>,
}

/// What each entry of `masters` last gave. If AWS fails or finds nothing, the earlier hosts stay.
#[derive(Clone, Default)]
struct Resolved {
    entries: Vec<(MasterAddress, Vec<Host>)>,
    failure: Option<Refusal>,
}

impl Addresses {
    pub(super) fn new(policy: &Policy) -> Self {
        Self {
            policy: policy.clone(),
            found: Mutex::default(),
        }
    }

    /// Searches only if the settings have changed. A search that failed is repeated by
    /// `search_again`.
    pub(super) async fn current(&self) -> Result<Vec<Host>> {
        let settings = self.policy.settings();
        // Held throughout, so that a burst of joins makes one search.
        let mut found = self.found.lock().await;
        if !found.is_for(&settings) {
            *found = found.refreshed(&settings).await;
        }
        let hosts = found.hosts();
        match &found.failure {
            Some(refusal) if hosts.is_empty() => Err(refusal.clone()),
            _ => Ok(hosts),
        }
    }

    /// Fails only if the search leaves no address at all.
    pub async fn search_again(&self) -> Result<()> {
        let before = self.found.lock().await.clone();
        let now = before.refreshed(&self.policy.settings()).await;
        if now.hosts() != before.hosts() {
            tracing::info!(masters = ?now.hosts(), "found the masters");
        }
        let cause = |found: &Resolved| found.failure.as_ref().map(Refusal::for_the_log);
        let failure = now.failure.clone().filter(|_| now.hosts().is_empty());
        if failure.is_none() && now.failure.is_some() && cause(&now) != cause(&before) {
            tracing::error!(
                cause = cause(&now),
                "cannot find the masters; keeping the earlier ones"
            );
        }
        *self.found.lock().await = now;
        failure.map_or(Ok(()), Err)
    }

    pub fn has_any(&self) -> bool {
        self.found
            .try_lock()
            .is_ok_and(|found| !found.hosts().is_empty())
    }
}

impl Resolved {
    fn is_for(&self, settings: &Settings) -> bool {
        self.entries
            .iter()
            .map(|(entry, _)| entry)
            .eq(&settings.salt.masters.0)
    }

    /// In order, without repeats.
    fn hosts(&self) -> Vec<Host> {
        let mut seen = HashSet::new();
        let all = self.entries.iter().flat_map(|(_, hosts)| hosts);
        all.filter(|host| seen.insert(*host)).cloned().collect()
    }

    async fn refreshed(&self, settings: &Settings) -> Self {
        let mut new = Self::default();
        for entry in &settings.salt.masters.0 {
            let hosts = hosts_of(entry).await.unwrap_or_else(|refusal| {
                new.failure = Some(refusal);
                let earlier = self.entries.iter().find(|(old, _)| old == entry);
                earlier.map(|(_, hosts)| hosts.clone()).unwrap_or_default()
            });
            new.entries.push((entry.clone(), hosts));
        }
        new
    }
}

async fn hosts_of(entry: &MasterAddress) -> Result<Vec<Host>> {
    let discovery = match entry {
        MasterAddress::Host(host) => return Ok(vec![host.clone()]),
        MasterAddress::Discovered(discovery) => discovery.clone(),
    };
    // AWS's libraries read their files with blocking calls.
    blocking(move || search(&discovery))
        .await
        .map_err(|failure| {
            Refusal::new(
                Code::MasterNotFound,
                format_args!("cannot find the masters: {failure}"),
                format_args!(
                    "for the server's operator: {}",
                    failure.next_step().unwrap_or("see its log")
                ),
            )
        })
}

fn search(discovery: &Discovery) -> std::result::Result<Vec<Host>, Failure> {
    let mut found = aws::block_on(aws::discover(discovery, Retries::silent(TIMEOUT)))?;
    // This host's own master goes first, since only that one is sure to have a new key at once. An
    // address is this host's if a socket can be bound to it.
    found.sort_by_cached_key(|found| UdpSocket::bind((found.address, 0)).is_err());
    Ok(found.iter().map(|found| found.address.into()).collect())
}
