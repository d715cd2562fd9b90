//! identity.json. An identity is stored before the server hears of it, so a retry brings the same
//! one.

use std::path::PathBuf;

use devvm_local::record::Record;
use devvm_local::{Failure, Result};
use devvm_protocol::message::Master;
use serde::{Deserialize, Serialize};

use crate::guest::Guest;
use crate::identity::{Enrolled, Identity, JoinedBy, NextStep};
use crate::minion_files;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub enrolled: Option<Enrolled>,
    /// Drawn, and not yet confirmed by the server. Until it is, `enrolled` stays as it was.
    pub drawn: Option<Identity>,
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

    /// Stores an enrolment. After a new id or master, the next step is a restart.
    pub fn confirm(
        &mut self,
        guest: &Guest,
        identity: Identity,
        mut master: Master,
        joined_by: JoinedBy,
    ) -> Result<()> {
        // Each server names its own master first, which is no reason to restart a minion.
        if let Some(before) = self
            .enrolled
            .as_ref()
            .filter(|it| it.identity.id == identity.id)
            && before.master.is_same_as(&master)
        {
            master.addresses.clone_from(&before.master.addresses);
        }
        let mut now = Enrolled {
            identity,
            master,
            joined_by,
            next_step: NextStep::Restart,
            superseded: Vec::new(),
        };
        if let Some(before) = &self.enrolled {
            now.superseded.clone_from(&before.superseded);
            if (&before.identity.id, &before.master) == (&now.identity.id, &now.master) {
                now.next_step = before.next_step;
            } else {
                now.superseded.extend(minion_files::digests(before));
            }
        }
        self.enrolled = Some(now);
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
