//! identity.json. An identity is stored before the server hears of it, so a retry brings the same
//! one.

use std::time::Duration;

use devvm_client::{Client, Proxy};
use devvm_local::record::Record;
use devvm_local::{Failure, Result};
use devvm_protocol::MinionChoices;
use serde::{Deserialize, Serialize};

use super::enrolled::{Enrolled, Identity, NextStep};
use crate::system::{Guest, JoinEnvironment, paths};

#[derive(Default, Serialize, Deserialize)]
pub struct IdentityFile {
    pub enrolled: Option<Enrolled>,
    /// Generated, and not yet confirmed by the server. Until it is, `enrolled` stays as it was.
    #[serde(rename = "drawn")]
    pub pending: Option<Identity>,
    /// The proxy of the last join. A timer or a cron job does not have the join's environment.
    pub proxy: Option<Proxy>,
    /// Stored files may lack this.
    #[serde(default)]
    pub environment: JoinEnvironment,
}

impl Record for IdentityFile {
    const VERSION: u32 = 1;
}

impl IdentityFile {
    pub fn read(guest: &Guest) -> Result<Self> {
        Ok(Self::load(&guest.path(paths::IDENTITY))?.unwrap_or_default())
    }

    pub fn write(&self, guest: &Guest) -> Result<()> {
        self.save(&guest.path(paths::IDENTITY))
    }

    /// A client with the proxy of the environment, or else with the one that the join had.
    pub fn client(&self, identity: &Identity) -> Result<Client, devvm_client::Error> {
        self.client_with(identity, Client::TIMEOUT)
    }

    pub fn client_with(
        &self,
        identity: &Identity,
        timeout: Duration,
    ) -> Result<Client, devvm_client::Error> {
        let at_join = || self.proxy.clone().map(Proxy::recalled);
        let proxy = Proxy::from_environment().or_else(at_join);
        Ok(Client::new(&identity.endpoint, timeout)?.with_proxy(proxy))
    }

    /// If `choices` differ from the last join's, the minion's files become stale.
    pub fn set_choices(&mut self, guest: &Guest, choices: &MinionChoices) -> Result<()> {
        let Some(enrolled) = self.enrolled.as_mut().filter(|it| it.choices != *choices) else {
            return Ok(());
        };
        enrolled.choices.clone_from(choices);
        self.write(guest)
    }

    pub fn set_next_step(&mut self, guest: &Guest, next_step: NextStep) -> Result<()> {
        let Some(enrolled) = self
            .enrolled
            .as_mut()
            .filter(|it| it.next_step != next_step)
        else {
            return Ok(());
        };
        if enrolled.next_step == NextStep::Restart {
            enrolled.superseded.clear();
        }
        enrolled.next_step = next_step;
        self.write(guest)
    }

    /// The identities that a server may know.
    pub fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.enrolled
            .iter()
            .filter(|enrolled| !enrolled.is_by_webhook())
            .map(|enrolled| &enrolled.identity)
            .chain(&self.pending)
    }

    pub fn require_enrolled(&self) -> Result<&Enrolled> {
        self.enrolled.as_ref().ok_or_else(|| {
            Failure::new("this guest is not enrolled")
                .hint("run `vagrant up`, or `devvm-agent join --server URL` with a service key")
        })
    }
}
