//! Why work that needs the server did not get done. Callers treat each kind differently.

use devvm_local::Failure;
use devvm_protocol::Code;

pub enum CallError {
    /// The server could not be asked, or is out of order.
    Unavailable(Failure),
    /// The server no longer takes the login, so a new one is needed.
    LoginEnded(Failure),
    /// The server refuses for any other reason.
    Refused(Failure),
    /// Something failed on this host, such as a write to a full disk.
    Local(Failure),
}

impl CallError {
    /// Picks the kind that `error` is, and words it with `explain`.
    pub fn classify(
        error: devvm_client::Error,
        explain: impl FnOnce(devvm_client::Error) -> Failure,
    ) -> Self {
        let kind = match error.code() {
            _ if error.is_outage() => Self::Unavailable,
            Some(
                Code::UnknownLogin | Code::LoginEnded | Code::LoginRevoked | Code::LoginSuspended,
            ) => Self::LoginEnded,
            _ => Self::Refused,
        };
        kind(explain(error))
    }
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self::Local(failure)
    }
}

impl From<devvm_client::Error> for CallError {
    fn from(error: devvm_client::Error) -> Self {
        // With too many failures from one address, the server says only that the login is bad.
        if error.code() == Some(Code::TooManyFailures) {
            return Self::LoginEnded(error.into());
        }
        Self::classify(error, Failure::from)
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        use CallError::*;
        let (Unavailable(why) | LoginEnded(why) | Refused(why) | Local(why)) = error;
        why
    }
}
