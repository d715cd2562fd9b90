//! The limit on failed authentications from one address.

use std::net::IpAddr;
use std::num::NonZeroU32;

use axum::http::StatusCode;
use devvm_protocol::Code;
use governor::Quota;

use super::problem::status;
use crate::model::Refusal;
use crate::rate_limit::RateLimit;

const FAILURES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(30).expect("not zero");

/// Counts only failures, so a valid credential behind the same NAT always works.
pub struct FailureLimit(RateLimit<IpAddr>);

impl FailureLimit {
    pub fn new() -> Self {
        Self(RateLimit::new(Quota::per_minute(FAILURES_PER_MINUTE)))
    }

    /// Returns the refusal to give, which is another one if `peer` is over the limit.
    pub fn count(&self, peer: IpAddr, refusal: Refusal) -> Refusal {
        if status(refusal.code) != StatusCode::UNAUTHORIZED || self.0.allows(&peer) {
            return refusal;
        }
        Refusal::new(
            Code::TooManyFailures,
            format_args!(
                "over {FAILURES_PER_MINUTE} bad credentials a minute came from {peer}, this one too"
            ),
            "a valid credential still works; to learn what is wrong with this one, wait a moment",
        )
    }
}
