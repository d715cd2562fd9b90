//! The registry's one error: a stable code, the cause and the next step.

use std::fmt::Display;

use devvm_local::Failure;
use devvm_protocol::Code;

const DETAIL_LIMIT: usize = 1000;

pub type Result<T> = std::result::Result<T, Refusal>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    pub detail: String,
    pub hint: String,
}

impl Refusal {
    pub fn new(code: Code, detail: impl Display, hint: impl Display) -> Self {
        // It may quote a stranger's request, and it is logged and stored.
        let mut detail = devvm_protocol::redact(&detail.to_string()).replace('\0', "\\0");
        detail.truncate(detail.floor_char_boundary(DETAIL_LIMIT));
        Self { code, detail, hint: hint.to_string() }
    }

    pub(super) fn key_store(failure: Failure) -> Self {
        let mend = failure.next_step().unwrap_or("check the master's folders and disk");
        Self::new(
            Code::KeyStoreFailed,
            format_args!("the Salt master's key store is out of order: {failure}"),
            format_args!("try again once the server's operator has mended it: {mend}"),
        )
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Self::new(
            Code::DatabaseFailed,
            format_args!("the server's database failed: {}", crate::store::describe(&error)),
            "try again once the server's operator has checked it, and its disk",
        )
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.detail).hint(refusal.hint)
    }
}
