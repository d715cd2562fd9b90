//! Who this guest is. It is stored before the server hears of it, so a retry brings the same.

use std::path::PathBuf;

use devvm_local::record::Record;
use devvm_local::{Failure, Result};
use devvm_protocol::message::Master;
use devvm_protocol::{Digest, Endpoint, GroupName, PrivateKey, VmId, VmToken};
use serde::{Deserialize, Serialize};

use crate::guest::Guest;
use crate::minion_files;

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    pub enrolled: Option<Enrolled>,
    /// Drawn, and not yet confirmed by the server. Until it is, `enrolled` stays as it was.
    pub drawn: Option<Identity>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub id: VmId,
    pub key: PrivateKey,
    pub token: VmToken,
    pub endpoint: Endpoint,
    pub server_id: Digest,
    pub group: GroupName,
    /// The machine of the ticket that it was enrolled on, and the hardware that it was drawn on.
    /// If either is another now, this guest is a copy.
    pub machine: Option<Digest>,
    pub hardware: Option<String>,
    /// Whether the id and key were found in the guest, and are yet to be confirmed as its own.
    pub inherited: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolled {
    pub identity: Identity,
    pub master: Master,
    /// Absent if it joined by the webhook, and no server knows it.
    pub lease_seconds: Option<u64>,
    #[serde(rename = "owed")]
    pub next_step: NextStep,
    /// Digests of files that we wrote for an earlier identity or master, and need not set aside.
    pub superseded: Vec<Digest>,
}

/// What a join that was cut short has left to do.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    Restart,
    Proof,
    Nothing,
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
        lease_seconds: Option<u64>,
    ) -> Result<()> {
        // Each server names its own master first, which is no reason to restart a minion.
        if let Some(before) = self.enrolled.as_ref().filter(|it| it.identity.id == identity.id)
            && before.master.is_same_as(&master)
        {
            master.addresses.clone_from(&before.master.addresses);
        }
        let mut now = Enrolled {
            identity,
            master,
            lease_seconds,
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

    /// Those that a server may know.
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

impl Enrolled {
    pub fn is_by_webhook(&self) -> bool {
        self.lease_seconds.is_none()
    }
}

impl Identity {
    /// Hardware that cannot be told, then or now, proves nothing.
    pub fn was_drawn_elsewhere(&self, guest: &Guest) -> bool {
        self.hardware.as_ref().zip(guest.hardware_id()).is_some_and(|(then, now)| *then != now)
    }

    /// Whether this guest is the machine that the identity is of, as far as can be told.
    pub fn is_of_machine(&self, machine: Option<Digest>, guest: &Guest) -> bool {
        let same = match (self.machine, machine) {
            (Some(then), Some(now)) => then == now,
            // It joined with a key and now comes under Vagrant: only the hardware can vouch for it.
            (None, Some(_)) => self.hardware.is_some() && guest.hardware_id().is_some(),
            (_, None) => true,
        };
        same && !self.was_drawn_elsewhere(guest)
    }

    pub fn check_is_own(&self, guest: &Guest) -> Result<()> {
        if !self.was_drawn_elsewhere(guest) {
            return Ok(());
        }
        Err(Failure::new(format_args!(
            "this guest is a copy of {}, and may not act as it",
            self.id
        ))
        .cause("its hardware id is not the one that this identity was drawn on")
        .hint("run `vagrant up` or `devvm-agent join`, which gives it an id of its own"))
    }
}
