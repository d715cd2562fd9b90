//! The registry's one error: a stable code, what went wrong and the next step.

use std::fmt::Display;

use devvm_local::Failure;
use devvm_protocol::{Code, VmId};

use super::actor::Actor;

const DETAIL_LIMIT: usize = 1000;
pub(crate) const TRY_AGAIN: &str = "try again once the server's operator has mended it: ";

pub type Result<T> = std::result::Result<T, Refusal>;

#[derive(Debug, Clone)]
pub struct Refusal {
    pub code: Code,
    /// What the caller is told.
    pub detail: String,
    pub hint: String,
    /// What lies behind the refusal, for the log and the operator's own commands. No caller gets
    /// it.
    pub cause: Option<String>,
    /// Who was refused, if that was found out in the same step. A revoked key still has a name.
    pub actor: Option<Box<Actor>>,
    /// The VM that the request was about.
    pub(crate) vm: Option<VmId>,
    /// Whether the change was recorded before this went wrong. `detail` then starts with how things
    /// stand.
    pub is_partly_done: bool,
}

impl Refusal {
    pub fn new(code: Code, detail: impl Display, hint: impl Display) -> Self {
        // The detail may quote a stranger's request, and it is logged and stored.
        let mut detail = devvm_protocol::redact(&detail.to_string()).replace('\0', "\\0");
        detail.truncate(detail.floor_char_boundary(DETAIL_LIMIT));
        Self {
            code,
            detail,
            hint: hint.to_string(),
            cause: None,
            actor: None,
            vm: None,
            is_partly_done: false,
        }
    }

    pub fn because(self, cause: impl Display) -> Self {
        Self {
            cause: Some(cause.to_string()),
            ..self
        }
    }

    pub(crate) fn of(self, actor: &Actor) -> Self {
        Self {
            actor: Some(Box::new(actor.clone())),
            ..self
        }
    }

    pub(crate) fn about(self, id: &VmId) -> Self {
        Self {
            vm: Some(id.clone()),
            ..self
        }
    }

    pub(crate) fn with_hint(self, hint: &str) -> Self {
        Self {
            hint: hint.to_owned(),
            ..self
        }
    }

    /// The detail with its cause.
    pub fn for_the_log(&self) -> String {
        match &self.cause {
            Some(cause) => format!("{}: {cause}", self.detail),
            None => self.detail.clone(),
        }
    }

    pub(crate) fn unknown_vm(id: &VmId) -> Self {
        Self::new(
            Code::UnknownVm,
            format_args!("this server has no record of {id}, and it touches no other keys"),
            "check the id with `devvm list` or `devvm-server vm list`",
        )
    }

    pub(crate) fn key_store(failure: Failure) -> Self {
        let mend = failure
            .next_step()
            .unwrap_or("check the master's folders and disk");
        Self::new(
            Code::KeyStoreFailed,
            format_args!("the Salt master's key store is out of order: {failure}"),
            format_args!("{TRY_AGAIN}{mend}"),
        )
    }

    /// For a failure on the master, after the database has recorded the change. `outcome` says
    /// how things stand.
    pub(crate) fn after_recording(self, outcome: impl Display) -> Self {
        let hint = match self.hint.strip_prefix(TRY_AGAIN) {
            Some(mend) => format!(
                "the server finishes this by itself once its operator has mended the cause: {mend}"
            ),
            None => self.hint,
        };
        let detail = format!("{outcome}: {}", self.detail);
        Self {
            detail,
            hint,
            is_partly_done: true,
            ..self
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let failure = Self::new(refusal.detail).hint(refusal.hint);
        match refusal.cause {
            Some(cause) => failure.cause(cause),
            None => failure,
        }
    }
}
