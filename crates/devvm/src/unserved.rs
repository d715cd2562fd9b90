//! Why work that needs the server did not get done. Callers treat the three differently.

use devvm_local::Failure;
use devvm_protocol::{Code, client};

pub enum Unserved {
    /// The server could not be asked, or is out of order.
    Unasked(Failure),
    /// It no longer takes the login, which a new one mends.
    LoginEnded(Failure),
    Refused(Failure),
}

impl Unserved {
    /// Sorts `error`, and words it with `explain`.
    pub fn sort(error: client::Error, explain: impl FnOnce(client::Error) -> Failure) -> Self {
        let kind = match error.code() {
            _ if error.is_outage() => Self::Unasked,
            Some(Code::UnknownLogin | Code::LoginEnded | Code::LoginRevoked) => Self::LoginEnded,
            _ => Self::Refused,
        };
        kind(explain(error))
    }
}

impl From<Failure> for Unserved {
    fn from(failure: Failure) -> Self {
        Self::Unasked(failure)
    }
}

impl From<client::Error> for Unserved {
    fn from(error: client::Error) -> Self {
        Self::sort(error, Failure::from)
    }
}

impl From<Unserved> for Failure {
    fn from(unserved: Unserved) -> Self {
        let (Unserved::Unasked(why) | Unserved::LoginEnded(why) | Unserved::Refused(why)) =
            unserved;
        why
    }
}
