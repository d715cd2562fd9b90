//! Logging in with a service key or an AWS identity, and signing in to the fleet page.

use serde::{Deserialize, Serialize};

use crate::{
    Arn, AwsToken, Digest, GroupName, Label, LoginToken, PageToken, Prefix, Region, ServerUrl,
};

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
    /// If given, a key of another group is refused. Otherwise the login is to the key's first group.
    pub group: Option<GroupName>,
    /// Whether to also log in to the other groups of a personal key.
    #[serde(default)]
    pub every_group: bool,
    /// What the computer calls itself, for lists. It proves nothing.
    pub computer: Option<Label>,
}

/// The answer to `POST /v1/logins`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct KeyLoginGrant {
    #[serde(flatten)]
    pub login: LoginGrant,
    /// Absent unless `every_group` has brought any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_logins: Vec<LoginGrant>,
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
    /// The challenge serves once, within 10 minutes.
    pub challenge: String,
    /// The region to sign for, if the server can reach only one.
    pub region: Option<Region>,
}

/// `POST /v1/aws/logins` and `POST /v1/aws/identity`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AwsProof {
    /// Signed with `devvm:SERVER:CHALLENGE` as its `x-k8s-aws-id`.
    pub token: AwsToken,
    /// What the client has checked the server to be: its pin, or else its host and port.
    pub server: String,
    pub challenge: String,
    /// Needed only where several groups list the identity.
    pub group: Option<GroupName>,
    /// What the computer calls itself, for lists. It proves nothing.
    pub computer: Option<Label>,
}

impl AwsProof {
    /// The value of `x-k8s-aws-id`, which `aws eks get-token` calls the cluster's name.
    ///
    /// The signature covers this text. `server` is the pin that the client checked, or else the host
    /// and port of the server's URL, and a challenge works once. So a proof can be neither replayed
    /// nor passed on to another server.
    pub fn audience(server: &str, challenge: &str) -> String {
        format!("devvm:{server}:{challenge}")
    }
}

/// The answer to `POST /v1/aws/identity`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct AwsIdentity {
    pub arn: Arn,
    /// The groups that list this identity.
    pub groups: Vec<GroupName>,
    /// If the group that was asked for is not among them, or none is: what the operator would add.
    pub to_add: Option<String>,
}

/// The answer to `POST /v1/page-links`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct PageLink {
    /// The token goes after `/sign-in#`, and serves once, within 2 minutes.
    pub token: PageToken,
}

pub const SIGN_IN_PATH: &str = "/sign-in";

impl PageLink {
    pub fn at(&self, server: &ServerUrl) -> String {
        format!("{server}{SIGN_IN_PATH}#{}", self.token.expose())
    }
}
