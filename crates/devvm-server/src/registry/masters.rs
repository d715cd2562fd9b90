//! What guests are told of the masters. An address in `masters` may be a discovery string.

use std::collections::HashSet;
use std::net::UdpSocket;
use std::time::Duration;

use devvm_protocol::aws::{self, Patience};
use devvm_protocol::message::Master;
use devvm_protocol::{Code, Host};

use super::{Refusal, Registry, Result};
use crate::settings::{MasterAddress, Settings};

/// Short of a client's patience, so that it hears the cause.
const PATIENCE: Patience = Patience { limit: Duration::from_secs(7), progress: |_| () };

/// What each entry of `masters` last gave. If AWS fails or finds nothing, that stays.
#[derive(Clone, Default)]
pub(super) struct Known {
    entries: Vec<(MasterAddress, Vec<Host>)>,
    failure: Option<Refusal>,
}

impl Registry {
    /// What a minion needs to know of the master. Fails if the master could not take a key.
    pub async fn master(&self) -> Result<Master> {
        let settings = self.settings();
        let public_key = Some(self.on_master(|master| master.check()).await?);
        // Held throughout, so that a burst makes one search. Only the chore repeats one that failed.
        let mut known = self.known_masters.lock().await;
        if !known.is_of(&settings) {
            *known = known.refreshed(&settings).await;
        }
        let (addresses, salt) = (known.addresses(), &settings.salt);
        match &known.failure {
            Some(refusal) if addresses.is_empty() => Err(refusal.clone()),
            _ => Ok(Master {
                addresses,
                port: salt.ret_port,
                publish_port: salt.publish_port,
                public_key,
            }),
        }
    }

    pub async fn find_masters_again(&self) -> Result<()> {
        let before = self.known_masters.lock().await.clone();
        let now = before.refreshed(&self.settings()).await;
        if now.addresses() != before.addresses() {
            tracing::info!(masters = ?now.addresses(), "found the masters");
        }
        let failure = now.failure.clone();
        *self.known_masters.lock().await = now;
        failure.map_or(Ok(()), Err)
    }

    pub fn knows_a_master(&self) -> bool {
        self.known_masters.try_lock().is_ok_and(|known| !known.addresses().is_empty())
    }
}

impl Known {
    fn is_of(&self, settings: &Settings) -> bool {
        self.entries.iter().map(|(entry, _)| entry).eq(&settings.salt.masters.0)
    }

    fn addresses(&self) -> Vec<Host> {
        let mut seen = HashSet::new();
        let all = self.entries.iter().flat_map(|(_, hosts)| hosts);
        all.filter(|host| seen.insert(*host)).cloned().collect()
    }

    async fn refreshed(&self, settings: &Settings) -> Self {
        let mut new = Self::default();
        for entry in &settings.salt.masters.0 {
            let hosts = find(entry).await.unwrap_or_else(|refusal| {
                new.failure = Some(refusal);
                let earlier = self.entries.iter().find(|(old, _)| old == entry);
                earlier.map(|(_, hosts)| hosts.clone()).unwrap_or_default()
            });
            new.entries.push((entry.clone(), hosts));
        }
        new
    }
}

async fn find(entry: &MasterAddress) -> Result<Vec<Host>> {
    let discovery = match entry {
        MasterAddress::Host(host) => return Ok(vec![host.clone()]),
        MasterAddress::Discovered(discovery) => discovery,
    };
    let mut found = aws::discover(discovery, PATIENCE).await.map_err(|error| {
        let hint = format!("for the server's operator: {}", error.hint);
        Refusal::new(Code::MasterNotFound, format_args!("cannot find the masters: {error}"), hint)
    })?;
    // The master named first must have the key already, and that is this host's.
    found.sort_by_cached_key(|found| UdpSocket::bind((found.address, 0)).is_err());
    Ok(found.iter().map(|found| found.address.into()).collect())
}
