//! Why a provider did not vouch for someone. None of these holds a token or a secret.

use devvm_local::Failure;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The provider is down or slow, or its answer makes no sense. This completes "the provider …".
    #[error("{0}")]
    Unavailable(String),
    /// A file that its settings name cannot be used.
    #[error("is not set up right: {0}")]
    BadFile(Failure),
    /// The provider said no, with one of OAuth's codes such as `invalid_grant`.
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

    /// Whether this answer to a refresh is about the person, and not about the provider or our client.
    pub fn ends_the_sign_in(&self) -> bool {
        let Self::Refused { code, description } = self else {
            return false;
        };
        let description = description.as_deref().unwrap_or_default().to_lowercase();
        match code.as_str() {
            "invalid_grant" | "access_denied" => true,
            "login_required" | "interaction_required" | "consent_required" => true,
            // This is how Dex refuses a token.
            "invalid_request" => description.starts_with("refresh token"),
            _ => false,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_answer_about_the_person_ends_their_sign_in() {
        for (code, description, ends) in [
            ("invalid_grant", "", true),
            (
                "invalid_request",
                "Refresh token is invalid or has already been claimed",
                true,
            ),
            ("invalid_request", "Missing parameter", false),
            (
                "invalid_client",
                "Refresh token of an unknown client",
                false,
            ),
            ("temporarily_unavailable", "", false),
        ] {
            let description = Some(description.to_owned());
            let error = Error::Refused {
                code: code.to_owned(),
                description,
            };
            assert_eq!(error.ends_the_sign_in(), ends, "{error}");
        }
    }
}
