//! The bodies of the `/v1` routes that log in through an identity provider.
//!
//! For single sign-on, a client starts a flow, sends its user to the provider, and then hands the
//! flow back. The server redeems the provider's code itself, so no client sees the provider's tokens.

use serde::{Deserialize, Serialize};

use crate::message::LoginGrant;
use crate::{GroupName, IdToken, Label};

/// Where the provider sends the browser back to, on `127.0.0.1`.
pub const CALLBACK_PATH: &str = "/callback";
/// The port that a host tries first. Most providers want an exact one in the redirect address.
pub const CALLBACK_PORT: u16 = 18999;

/// `POST /v1/sso/browser-flows` and `POST /v1/sso/device-flows`
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FlowRequest {
    /// Needed only where several groups admit the person.
    pub group: Option<GroupName>,
    /// Needed only where several providers could be meant.
    pub provider: Option<String>,
    /// For a browser: the loopback port on which the client listens.
    pub callback_port: Option<u16>,
    /// What the computer calls itself, for lists. It proves nothing.
    pub computer: Option<Label>,
}

/// The answer to `POST /v1/sso/browser-flows`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct BrowserFlow {
    /// A secret, to hand back with the code.
    pub flow: String,
    /// Where to send the browser.
    pub url: String,
    /// What the browser must bring back as `state`.
    pub state: String,
    /// Another port than the client asked for, if the provider demands a fixed one.
    pub callback_port: u16,
}

/// The answer to `POST /v1/sso/device-flows`.
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct DeviceFlow {
    /// A secret, to hand back until the user has answered.
    pub flow: String,
    /// Where the user types `user_code`.
    pub url: String,
    pub user_code: String,
    /// The least time between two tries.
    pub interval_seconds: u64,
}

/// `POST /v1/sso/logins`
#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SsoLoginRequest {
    pub flow: String,
    /// For a browser: the `code` that the browser brought back.
    pub code: Option<String>,
    /// For a browser: the `iss` that the browser brought back, if any.
    pub issuer: Option<String>,
}

/// The answer to `POST /v1/sso/logins`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SsoLoginResponse {
    /// Absent while a device flow waits for its user.
    pub login: Option<LoginGrant>,
    /// Whether to wait 5 seconds longer between tries.
    #[serde(default)]
    pub slow_down: bool,
}

/// `POST /v1/id-tokens/logins`
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct IdTokenLogin {
    pub id_token: IdToken,
    /// Needed only where several groups admit the token.
    pub group: Option<GroupName>,
    /// What the computer calls itself, for lists. It proves nothing.
    pub computer: Option<Label>,
}
