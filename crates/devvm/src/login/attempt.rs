//! What every kind of login starts from, and how its failure is worded.

use std::time::Duration;

use devvm_client::{Client, trust};
use devvm_local::{Failure, Result};
use devvm_protocol::{Address, Endpoint, GroupName, Label};

use super::call_error::CallError;
use crate::state::{Home, Login, Project};

/// One attempt to log in to a server.
pub struct LoginAttempt<'a> {
    pub home: &'a Home,
    pub project: &'a Project,
    pub server: &'a Address,
    pub group: Option<&'a GroupName>,
    /// Whether a key for several groups is to log in to all of them.
    pub every_group: bool,
    /// The name to give this computer, by default its host name.
    pub computer: Option<&'a Label>,
    pub timeout: Duration,
}

impl LoginAttempt<'_> {
    pub(super) fn computer(&self) -> Option<Label> {
        self.computer
            .cloned()
            .or_else(|| whoami::hostname().ok()?.parse().ok())
    }

    /// A client that also tries the URLs that the server has announced to an earlier login, in case
    /// devvm.toml still names an address that the server has left.
    pub(super) fn client(&self, endpoint: Endpoint) -> Result<Client> {
        Ok(Client::new(
            &self.with_announced_urls(endpoint)?,
            self.timeout,
        )?)
    }

    /// A client that waits long enough for the server to call an identity provider. Unless the
    /// project says whom to trust, an earlier login to that server does.
    pub(super) fn client_for_provider(&self) -> Result<Client> {
        let names_trust = self.project.pin.is_some() || self.project.ca_file.is_some();
        let endpoint = match self.earlier_endpoint()? {
            Some(earlier) if !names_trust => {
                let mut endpoint = Endpoint::new(self.server.clone(), earlier.trust);
                endpoint.announced = earlier.announced;
                endpoint
            }
            _ => self.with_announced_urls(self.project.endpoint(self.server)?)?,
        };
        Ok(Client::new(&endpoint, Client::TIMEOUT)?)
    }

    /// Adds no pins. A proof of an AWS identity names the pin that the server has passed, so there
    /// must be only one.
    fn with_announced_urls(&self, mut endpoint: Endpoint) -> Result<Endpoint> {
        if let Some(earlier) = self.earlier_endpoint()? {
            endpoint.announced.urls = earlier.announced.urls;
        }
        Ok(endpoint)
    }

    fn earlier_endpoint(&self) -> Result<Option<Endpoint>> {
        let earlier = Login::all(self.home, Some(self.server), None)?.pop();
        Ok(earlier.map(|login| login.endpoint))
    }
}

pub fn failed(
    error: devvm_client::Error,
    explain: impl FnOnce(devvm_client::Error) -> Failure,
) -> CallError {
    CallError::classify(error, |error| explain(error).within("cannot log in"))
}

/// For a login whose credential carries no pin.
pub fn failed_without_key(error: devvm_client::Error) -> CallError {
    failed(error, trust::explain_without_key)
}
