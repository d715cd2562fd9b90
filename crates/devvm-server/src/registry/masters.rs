//! What guests are told of the masters. An address in `masters` may be a discovery string.

use std::net::UdpSocket;
use std::time::Duration;

use devvm_protocol::aws::{self, Patience};
use devvm_protocol::message::Master;
use devvm_protocol::{Code, Host};

use super::{Refusal, Registry, Result};
use crate::settings::{MasterAddress, Settings};

/// Short of a client's patience, so that it hears the cause.
const PATIENCE: Patience = Patience { limit: Duration::from_secs(10), progress: |_| () };

impl Registry {
    /// What a minion needs to know of the master. Fails if the master could not take a key.
    pub async fn master(&self) -> Result<Master> {
        let settings = self.settings();
        let public_key = Some(self.on_master(|master| master.check()).await?);
        // Held throughout, so that a burst makes one search.
        let mut known = self.master_addresses.lock().await;
        let addresses = match &*known {
            Some(addresses) => addresses.clone(),
            None => known.insert(find(&settings).await?).clone(),
        };
        let salt = &settings.salt;
        Ok(Master { addresses, port: salt.ret_port, publish_port: salt.publish_port, public_key })
    }

    /// If AWS fails or finds nothing, guests are still told what was last found.
    pub async fn find_masters_again(&self) -> Result<()> {
        let settings = self.settings();
        let found = find(&settings).await?;
        let mut known = self.master_addresses.lock().await;
        if known.as_ref() != Some(&found) && settings.salt.masters == self.settings().salt.masters {
            tracing::info!(masters = ?found, "the masters have moved");
            *known = Some(found);
        }
        Ok(())
    }
}

pub(super) async fn find(settings: &Settings) -> Result<Vec<Host>> {
    let mut hosts = Vec::new();
    for entry in &settings.salt.masters.0 {
        match entry {
            MasterAddress::Host(host) => hosts.push(host.clone()),
            MasterAddress::Discovered(discovery) => {
                let mut found = aws::discover(discovery, PATIENCE).await.map_err(|error| {
                    let hint = format!("for the server's operator: {}", error.hint);
                    Refusal::new(
                        Code::MasterNotFound,
                        format_args!("cannot find the masters: {error}"),
                        hint,
                    )
                })?;
                // The master named first must have the key already, and that is this host's.
                found.sort_by_cached_key(|found| UdpSocket::bind((found.address, 0)).is_err());
                hosts.extend(found.iter().map(|found| Host::from(found.address)));
            }
        }
    }
    Ok(hosts)
}
