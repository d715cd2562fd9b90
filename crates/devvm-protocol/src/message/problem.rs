//! Refusals, as RFC 9457 problem documents.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Problem {
    /// The status's standard phrase, as the RFC asks of a document without a `type`.
    #[serde(default)]
    pub title: String,
    pub status: u16,
    pub code: Code,
    /// The cause.
    pub detail: String,
    /// The next step.
    #[serde(default)]
    pub hint: String,
    /// Repeated in the server's log.
    #[serde(default)]
    pub request_id: String,
}

/// The part of a refusal that programs may rely on. A code never changes its meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    InvalidId,
    InvalidPublicKey,
    BodyTooLarge,
    RequestTimeout,
    NoSuchRoute,
    WrongMethod,
    BadCredential,
    TooManyFailures,
    UnknownKey,
    AnotherServersKey,
    KeyRetired,
    KeyRevoked,
    KeyExpired,
    KeyUsedUp,
    UnknownLogin,
    LoginEnded,
    LoginRevoked,
    UnknownVmToken,
    UnknownTicket,
    TicketExpired,
    TicketSpent,
    TicketVoid,
    WrongGroup,
    UnknownGroup,
    IdOutsideGroup,
    IdTaken,
    KeyRejected,
    UnknownVm,
    MachineDestroyed,
    NotYourVm,
    VmRemoved,
    VmLapsed,
    QuotaExceeded,
    NoAgent,
    AgentTooOld,
    HookIsOff,
    NotSignedIn,
    AwsIsOff,
    BadAwsToken,
    BadChallenge,
    NotMapped,
    StsFailed,
    MasterNotFound,
    KeyStoreFailed,
    DatabaseFailed,
    ChoreStopped,
    PersonRemoved,
    NotAllowed,
    OidcIsOff,
    BadIdToken,
    BadFlow,
    SignInRefused,
    ProviderFailed,
    LoginSuspended,
    TooManyReports,
    UnknownPerson,
    NoSaltInstaller,
    /// A code of a newer server.
    #[serde(other)]
    Other,
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
