//! identity.json. An identity is stored before the server hears of it, so a retry brings the same
//! one.

use std::path::PathBuf;
use std::time::Duration;

use devvm_client::{Client, Proxy};
use devvm_local::record::Record;
use devvm_local::{Failure, Result};
use devvm_protocol::message::{Enrolment, Master};
use devvm_protocol::{MinionChoices, MinionSettings};
use serde::{Deserialize, Serialize};

use super::enrolled::{Enrolled, Identity, JoinedBy, NextStep};
use crate::minion::files;
use crate::report::recorder;
use crate::system::environment::JoinEnvironment;
use crate::system::guest::Guest;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub enrolled: Option<Enrolled>,
    /// Drawn, and not yet confirmed by the server. Until it is, `enrolled` stays as it was.
    pub drawn: Option<Identity>,
    /// The proxy of the last join. A timer or a cron job does not have the join's environment.
    pub proxy: Option<Proxy>,
    #[serde(default)]
    pub environment: JoinEnvironment,
}

impl Record for State {
    const VERSION: u32 = 1;
}

impl State {
    pub fn read(guest: &Guest) -> Result<Self> {
        Ok(Self::load(&Self::path(guest))?.unwrap_or_default())
    }

    pub fn write(&self, guest: &Guest) -> Result<()> {
        self.save(&Self::path(guest))
    }

    pub fn path(guest: &Guest) -> PathBuf {
        guest.state_folder().join("identity.json")
    }

    /// A client with the proxy of the environment, or else with the one that the join had.
    pub fn client(&self, identity: &Identity) -> Result<Client, devvm_client::Error> {
        self.client_with(identity, Client::TIMEOUT)
    }

    pub fn client_with(
        &self,
        identity: &Identity,
        patience: Duration,
    ) -> Result<Client, devvm_client::Error> {
        let stored = || self.proxy.clone().map(Proxy::recalled);
        let proxy = Proxy::from_environment().or_else(stored);
        Ok(Client::new(&identity.endpoint, patience)?.with_proxy(proxy))
    }

    /// Stores a server's answer to a join or a renewal.
    pub fn confirm_by_server(
        &mut self,
        guest: &Guest,
        identity: Identity,
        answer: Enrolment,
    ) -> Result<()> {
        let Enrolment {
            master,
            lease_seconds,
            minion_settings,
            ..
        } = answer;
        let joined_by = JoinedBy::Server { lease_seconds };
        self.confirm(guest, identity, master, minion_settings, joined_by)
    }

    /// Stores an enrolment. If that changes the minion's files, the next step is a restart.
    pub fn confirm(
        &mut self,
        guest: &Guest,
        identity: Identity,
        master: Master,
        minion_settings: Option<MinionSettings>,
        joined_by: JoinedBy,
    ) -> Result<()> {
        let mut now = Enrolled {
            identity,
            master,
            minion_settings,
            choices: MinionChoices::default(),
            joined_by,
            next_step: NextStep::Restart,
            superseded: Vec::new(),
        };
        if let Some(before) = &self.enrolled {
            if before.identity.id == now.identity.id && before.master.is_same_as(&now.master) {
                // Each server names its own master first, which is no reason to restart a minion.
                now.master.addresses.clone_from(&before.master.addresses);
                // Nor is a server that has yet to learn the master's settings.
                if now.minion_settings.is_none() {
                    now.minion_settings.clone_from(&before.minion_settings);
                }
            }
            if before.identity.id != now.identity.id {
                recorder::forget_highstate(guest)?;
            }
            now.choices.clone_from(&before.choices);
            now.superseded.clone_from(&before.superseded);
            let files_before = files::digests(before);
            if files_before == files::digests(&now) {
                now.next_step = before.next_step;
            } else {
                now.superseded.extend(files_before);
            }
        }
        self.enrolled = Some(now);
        self.write(guest)
    }

    /// If these differ from the last join's, the minion's files become stale.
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
            .chain(&self.drawn)
    }

    pub fn require_enrolled(&self) -> Result<&Enrolled> {
        self.enrolled.as_ref().ok_or_else(|| {
            Failure::new("this guest is not enrolled")
                .hint("run `vagrant up`, or `devvm-agent join --server URL` with a service key")
        })
    }
}
