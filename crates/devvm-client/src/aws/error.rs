//! Why AWS did not help, and what to do about it.

use std::fmt::{self, Display};

#[derive(Debug, Clone)]
pub struct Error {
    pub what: String,
    pub causes: Vec<String>,
    pub hint: String,
}

impl From<Error> for devvm_local::Failure {
    fn from(error: Error) -> Self {
        let failure = Self::new(error.what).hint(error.hint);
        error.causes.iter().fold(failure, Self::cause)
    }
}

impl Error {
    pub(super) fn new(what: impl Display, hint: impl Display) -> Self {
        Self {
            what: what.to_string(),
            causes: Vec::new(),
            hint: hint.to_string(),
        }
    }

    pub(super) fn cause(mut self, cause: impl Display) -> Self {
        self.causes.push(cause.to_string());
        self
    }
}

/// One line without the hint.
impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)?;
        self.causes
            .iter()
            .try_for_each(|cause| write!(f, ": {cause}"))
    }
}

impl std::error::Error for Error {}

/// The innermost words of a library's error, which are the ones that say what happened.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&cause| cause.source());
    chain.last().unwrap_or(error).to_string()
}
