//! Who this guest is, and how to tell it from a copy of itself.

use devvm_local::{Failure, Result};
use devvm_protocol::message::{Master, Membership};
use devvm_protocol::{
    Digest, Endpoint, GroupName, MinionChoices, MinionSettings, PrivateKey, VmId, VmToken,
};
use serde::{Deserialize, Serialize};

use crate::system::Guest;

#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub id: VmId,
    pub key: PrivateKey,
    pub token: VmToken,
    pub endpoint: Endpoint,
    pub server_id: Digest,
    pub group: GroupName,
    /// The machine of the ticket that this identity was enrolled on, and the hardware that it was
    /// generated on. If either is another now, this guest is a copy.
    pub machine: Option<Digest>,
    pub hardware: Option<String>,
    /// Whether the id and key were found in the guest, and are yet to be confirmed as its own.
    pub inherited: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolled {
    pub identity: Identity,
    pub master: Master,
    /// Absent if the server has not told these. The box's own settings then stand.
    pub minion_settings: Option<MinionSettings>,
    /// The developer's choices at the last join. Stored files may lack them.
    #[serde(default)]
    pub choices: MinionChoices,
    #[serde(rename = "lease_seconds")]
    pub joined_by: JoinedBy,
    #[serde(rename = "owed")]
    pub next_step: NextStep,
    /// Digests of files that we wrote for an earlier identity or master, and need not set aside.
    pub superseded: Vec<Digest>,
}

/// How the guest joined. This is stored as the length of the lease, which is null for the webhook.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "Option<u64>", into = "Option<u64>")]
pub enum JoinedBy {
    Server {
        lease_seconds: u64,
    },
    /// No server knows this guest, and it has no lease.
    Webhook,
}

impl From<Option<u64>> for JoinedBy {
    fn from(stored: Option<u64>) -> Self {
        stored.map_or(Self::Webhook, |lease_seconds| Self::Server {
            lease_seconds,
        })
    }
}

impl From<JoinedBy> for Option<u64> {
    fn from(joined_by: JoinedBy) -> Self {
        joined_by.lease_seconds()
    }
}

impl JoinedBy {
    pub fn lease_seconds(self) -> Option<u64> {
        match self {
            Self::Server { lease_seconds } => Some(lease_seconds),
            Self::Webhook => None,
        }
    }
}

/// What a join that was cut short has left to do.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextStep {
    Restart,
    Proof,
    Nothing,
}

impl Enrolled {
    pub fn is_by_webhook(&self) -> bool {
        self.joined_by == JoinedBy::Webhook
    }

    pub fn has_chosen_grains(&self) -> bool {
        !self.choices.grains.is_empty()
    }

    /// What is wrong with this version of Salt, beside the master's.
    pub fn salt_warning(&self, version: &str) -> Option<String> {
        self.minion_settings.as_ref()?.salt_warning(version)
    }

    pub fn uses_zeromq(&self) -> bool {
        let shared = self.minion_settings.as_ref();
        shared.is_none_or(|shared| shared.transport == MinionSettings::ZEROMQ)
    }
}

impl Identity {
    pub fn membership(&self) -> Membership {
        Membership {
            server_id: self.server_id,
            group: self.group.clone(),
            prefix: self.id.prefix(),
        }
    }

    /// False if the hardware has no id, or had none when this identity was generated.
    pub fn is_from_other_hardware(&self, guest: &Guest) -> bool {
        self.hardware
            .as_ref()
            .zip(guest.hardware_id())
            .is_some_and(|(then, now)| *then != now)
    }

    /// Whether this guest is the machine that the identity is of, as far as can be told.
    pub fn is_of_machine(&self, machine: Option<Digest>, guest: &Guest) -> bool {
        let same = match (self.machine, machine) {
            (Some(then), Some(now)) => then == now,
            // The guest joined with a key, and now comes under Vagrant. Only its hardware can tell.
            (None, Some(_)) => self.hardware.is_some() && guest.hardware_id().is_some(),
            (_, None) => true,
        };
        same && !self.is_from_other_hardware(guest)
    }

    /// For a join that goes on with this identity, although the server is away.
    pub fn warn_of_outage(&self, error: devvm_client::Error) {
        Failure::from(error)
            .within(format_args!("going on as {}, without the server", self.id))
            .warn();
    }

    pub fn check_is_own(&self, guest: &Guest) -> Result<()> {
        if !self.is_from_other_hardware(guest) {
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
