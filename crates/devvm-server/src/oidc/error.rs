//! Why a provider did not vouch for someone. None of these holds a token or a secret.

use devvm_local::Failure;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// It is down or slow, or its answer makes no sense. This completes "the provider …".
    #[error("{0}")]
    Unavailable(String),
    /// A file that its settings name cannot be used.
    #[error("is not set up right: {0}")]
    BadFile(Failure),
    /// It said no, with one of OAuth's codes such as `invalid_grant`.
    #[error("answered {code}{}", description.as_ref().map(|it| format!(" ({it})")).unwrap_or_default())]
    Refused {
        code: String,
        description: Option<String>,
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

    pub(super) fn bad_token(why: impl ToString, hint: &'static str) -> Self {
        Self::BadToken {
            why: why.to_string(),
            hint,
        }
    }

    /// `what` is the thing that was asked for.
    pub(super) fn nonsense(what: &str) -> Self {
        Self::Unavailable(format!(
            "gave an answer that cannot be understood, when asked for {what}"
        ))
    }
}
