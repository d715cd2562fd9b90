//! The version of the devvm program that sent a request.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use devvm_local::agent_binary::Version;
use devvm_protocol::Code;

use crate::model::{Refusal, Result};

/// The oldest programs that this server serves.
const OLDEST: Version = Version::new(0, 2, 0);

/// Absent if the caller is none of devvm's programs.
pub struct CallersVersion(pub Option<Version>);

impl CallersVersion {
    pub fn of(headers: &HeaderMap) -> Self {
        let program = headers.get(USER_AGENT).and_then(|name| name.to_str().ok());
        Self(program.and_then(|name| name.strip_prefix("devvm/")?.parse().ok()))
    }

    pub fn check_is_served(&self) -> Result<()> {
        match &self.0 {
            Some(version) if *version < OLDEST => Err(Refusal::new(
                Code::AgentTooOld,
                format_args!(
                    "this program is of devvm {version}, which is too old for this server"
                ),
                format_args!(
                    "upgrade it to {OLDEST} or later; under Vagrant, upgrade devvm and run `vagrant provision`"
                ),
            )),
            _ => Ok(()),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for CallersVersion {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> std::result::Result<Self, Infallible> {
        Ok(Self::of(&parts.headers))
    }
}
