//! The bodies of the `/v1` routes. Readers ignore fields that they do not know.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Arn, Digest, GroupName, Host, IdentityToken, Label, LoginToken, MachineToken, MinionSettings,
    PageToken, Pass, Prefix, Proof, PublicKey, Region, ServerUrl, ServiceKey, VmId, VmToken,
};

/// The `cause` of a VM whose key was rejected with `salt-key -r`. Its words never change.
pub const BANNED: &str = "banned: its key was rejected on the master";

/// The most that a request's body may hold, in bytes.
pub const BODY_LIMIT: usize = 16 * 1024;

/// The answer to `GET /v1/group`: the group that a service key or a login belongs to.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Membership {
    pub server_id: Digest,
    pub group: GroupName,
    pub prefix: Prefix,
}

/// `POST /v1/logins`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoginRequest {
    pub owner: Label,
    /// If given, a key of another group is refused.
    pub group: Option<GroupName>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct LoginGrant {
    pub token: LoginToken,
    #[serde(flatten)]
    pub membership: Membership,
    /// The name that the operator sees.
    pub owner: Label,
}

/// The answer to `POST /v1/aws/challenges`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AwsChallenge {
    /// It serves once, within 10 minutes.
    pub challenge: String,
    /// The region to sign for, if the server can reach only one.
    pub region: Option<Region>,
}

/// `POST /v1/aws/logins` and `POST /v1/aws/identity`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AwsProof {
    /// Signed with `devvm:SERVER:CHALLENGE` as its `x-k8s-aws-id`.
    pub token: IdentityToken,
    /// What the client has checked the server to be: its pin, or else its host and port.
    pub server: String,
    pub challenge: String,
    /// Needed only where several groups list the identity.
    pub group: Option<GroupName>,
}

impl AwsProof {
    /// The value of `x-k8s-aws-id`, which `aws eks get-token` calls the cluster's name.
    pub fn audience(server: &str, challenge: &str) -> String {
        format!("devvm:{server}:{challenge}")
    }
}

/// The answer to `POST /v1/aws/identity`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AwsIdentity {
    pub arn: Arn,
    /// The groups that list it.
    pub groups: Vec<GroupName>,
    /// If the group that was asked for is not among them, or none is: what the operator would add.
    pub to_add: Option<String>,
}

/// `POST /v1/tickets`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TicketRequest {
    pub machine_token: MachineToken,
    pub project: Option<Label>,
    pub name: Option<Label>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TicketGrant {
    pub pass: Pass,
    pub prefix: Prefix,
    /// The machine's VM, if it has one.
    pub vm: Option<VmId>,
    /// Whether that VM is active.
    pub active: bool,
}

/// `POST /v1/machines/claim`: a new login takes over the machines of an earlier one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ClaimRequest {
    pub machine_tokens: Vec<MachineToken>,
}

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
    /// A devvm server always gives it. Without it, a minion trusts the first master that it meets.
    pub public_key: Option<PublicKey>,
}

impl Master {
    /// Whatever the order of the addresses.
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
    pub project: Option<Label>,
    /// The machine's name in its Vagrantfile.
    pub name: Option<Label>,
    /// The digest of the machine's token. A VM that joined with a service key has none.
    pub machine_id: Option<Digest>,
    pub created_at: Timestamp,
    /// When it joined, or its agent last called. An imported VM has never been seen.
    pub seen_at: Option<Timestamp>,
    /// False if it came in by the hook or by import, and so has no lease.
    pub has_agent: bool,
    /// Why the VM is not active.
    pub cause: Option<String>,
}

impl Vm {
    /// Whether its key was rejected with `salt-key -r`. `/v1` says so only by the fixed text
    /// [`BANNED`], and this is the one place that reads it.
    pub fn is_banned(&self) -> bool {
        self.cause.as_deref() == Some(BANNED)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum VmState {
    /// The master accepts its key.
    Active,
    /// Its key is off the master until it joins again.
    Lapsed,
    /// Final.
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

/// The answer to `GET /v1/agents/{arch}`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AgentInfo {
    pub sha256: Digest,
}

/// The answer to `POST /v1/page-links`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PageLink {
    /// It goes after `/sign-in#`, and serves once, within 2 minutes.
    pub token: PageToken,
}

pub const SIGN_IN_PATH: &str = "/sign-in";

impl PageLink {
    pub fn at(&self, server: &ServerUrl) -> String {
        format!("{server}{SIGN_IN_PATH}#{}", self.token.expose())
    }
}

/// The answer of a route that has nothing to tell.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Done {}

/// The webhook recipe's route, on salt-api and on a devvm server alike.
pub const HOOK_PATH: &str = "/hook/dev/service";

/// `POST /hook/dev/service`, as a form or as JSON.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HookRequest {
    pub id: VmId,
    pub key: ServiceKey,
    pub action: HookAction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum HookAction {
    Register,
    Unregister,
}

/// salt-api says `success` whatever happens. A devvm server says it only when it is true.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HookAnswer {
    pub success: bool,
    /// The minion's key has yet to arrive, and will be accepted when it does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
}
