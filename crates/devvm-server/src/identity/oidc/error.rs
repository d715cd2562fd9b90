//! Why a provider did not vouch for someone. None of these holds a token or a secret.

use std::time::Duration;

use devvm_local::Failure;

pub type Result<T> = std::result::Result<T, Error>;

/// Each message completes "the provider …".
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The provider is down, slow or busy, or cannot be used for anyone.
    #[error("{why}")]
    Unavailable {
        why: String,
        /// How long it has asked us to wait.
        retry_after: Option<Duration>,
    },
    /// An answer that is neither what was asked for nor one of OAuth's refusals.
    #[error("{0}")]
    BadAnswer(String),
    /// A file that its settings name cannot be used.
    #[error("is not set up right: {0}")]
    BadFile(Failure),
    /// The provider said no, with one of OAuth's codes such as `invalid_grant`.
    #[error("answered {code}{}", description.as_ref().map(|it| format!(" ({it})")).unwrap_or_default())]
    Refused {
        code: String,
        description: Option<String>,
        status: u16,
    },
    /// `why` completes "the ID token …".
    #[error("gave an ID token that {why}")]
    BadToken { why: String, hint: &'static str },
}

impl Error {
    pub fn code(&self) -> Option<&str> {
        match self {
            Self::Refused { code, .. } => Some(code),
            _ => None,
        }
    }

    /// Whether the provider has refused our client, and not the person.
    pub fn names_the_client(&self) -> bool {
        matches!(self.code(), Some("invalid_client" | "unauthorized_client"))
    }

    pub(super) fn unavailable(why: impl ToString) -> Self {
        Self::Unavailable {
            why: why.to_string(),
            retry_after: None,
        }
    }

    pub(super) fn bad_token(why: impl ToString, hint: &'static str) -> Self {
        Self::BadToken {
            why: why.to_string(),
            hint,
        }
    }

    /// `what` is the thing that was asked for.
    pub(super) fn nonsense(what: &str) -> Self {
        Self::BadAnswer(format!(
            "gave an answer that cannot be understood, when asked for {what}"
        ))
    }
}
