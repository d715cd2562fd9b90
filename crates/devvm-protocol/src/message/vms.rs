//! Enrolling and removing a VM, and what the server tells of a VM and its master.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Digest, GroupName, Host, Label, MinionSettings, Proof, PublicKey, VmId, VmToken};

/// The `cause` of a VM whose key was rejected with `salt-key -r`. Its words never change.
pub const BANNED: &str = "banned: its key was rejected on the master";

/// `POST /v1/vms`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct EnrolRequest {
    pub id: VmId,
    pub public_key: PublicKey,
    pub vm_token: VmToken,
    /// Needed only where the master already holds this key, and no agent has registered it.
    pub proof: Option<Proof>,
    /// Used with a service key. A ticket's VM belongs to the login that asked for the ticket.
    pub owner: Option<Label>,
    /// Whether the id and key were the minion's before it had an agent. They are then refused unless
    /// the master has them too.
    #[serde(default)]
    pub inherited: bool,
}

/// A VM, and how it stands with the master.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Enrolment {
    pub vm: Vm,
    pub master: Master,
    pub key: KeyState,
    /// How long the VM may stay silent.
    pub lease_seconds: u64,
    /// Absent if the server has not been able to ask Salt.
    pub minion_settings: Option<MinionSettings>,
}

/// The seconds from one renewal to the next: an hour, or few enough for a short lease to survive
/// some misses.
pub fn renewal_interval(lease_seconds: u64) -> u64 {
    (lease_seconds / 4).clamp(5, 3600)
}

/// What the master holds under a VM's id at this moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum KeyState {
    Accepted,
    Missing,
    Rejected,
    /// Another key than the VM's is accepted.
    Replaced,
    /// A state of a newer server.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Master {
    pub addresses: Vec<Host>,
    pub port: u16,
    pub publish_port: u16,
    /// Absent only with a webhook. A minion without this key trusts the first master that it meets.
    pub public_key: Option<PublicKey>,
}

impl Master {
    /// Whether both are the same master, whatever the order of the addresses.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let sorted = |master: &Self| {
            let mut master = master.clone();
            master.addresses.sort();
            master
        };
        sorted(self) == sorted(other)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Vm {
    pub id: VmId,
    pub group: GroupName,
    pub state: VmState,
    /// Self-declared, unless `verified`.
    pub owner: Label,
    /// Whether a personal key, an identity provider or AWS IAM vouched for the owner.
    pub verified: bool,
    /// What the computer of the VM's login calls itself. It proves nothing.
    pub computer: Option<Label>,
    pub project: Option<Label>,
    /// The machine's name in its Vagrantfile.
    pub name: Option<Label>,
    /// The digest of the machine's token. A VM that joined with a service key has none.
    pub machine_id: Option<Digest>,
    pub created_at: Timestamp,
    /// When the VM joined, or its agent last called. An imported VM has never been seen.
    pub seen_at: Option<Timestamp>,
    /// False if the VM came in by the hook or by import, and so has no lease.
    pub has_agent: bool,
    /// Why the VM is not active.
    pub cause: Option<String>,
}

impl Vm {
    /// Whether the VM's key was rejected with `salt-key -r`. `/v1` says so only by the fixed text
    /// [`BANNED`], and this is the one place that reads it.
    pub fn is_banned(&self) -> bool {
        self.cause.as_deref() == Some(BANNED)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum VmState {
    /// The master accepts the VM's key.
    Active,
    /// The key is off the master until the VM joins again.
    Lapsed,
    /// The key is off the master, and the id cannot come back.
    Removed,
    /// A state of a newer server.
    #[serde(other)]
    Unknown,
}

impl fmt::Display for VmState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The answer to a removal.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Removal {
    /// Absent if the machine had no VM.
    pub id: Option<VmId>,
    /// False if the server has never heard of the machine, or may have lost the record of its last VM.
    pub known: bool,
}
