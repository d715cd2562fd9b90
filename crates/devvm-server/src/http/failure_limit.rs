//! The limit on failed authentications from one address.

use std::net::IpAddr;
use std::num::NonZeroU32;

use axum::http::StatusCode;
use devvm_protocol::Code;
use governor::{DefaultKeyedRateLimiter, Quota};

use super::problem::status;
use crate::registry::Refusal;

const FAILURES_PER_MINUTE: NonZeroU32 = NonZeroU32::new(30).expect("not zero");
/// With more addresses than this on record, those that have been quiet are forgotten.
const TIDY_ABOVE: usize = 1024;

/// Counts only failures, so a valid credential behind the same NAT always works.
pub struct FailureLimit(DefaultKeyedRateLimiter<IpAddr>);

impl FailureLimit {
    pub fn new() -> Self {
        Self(DefaultKeyedRateLimiter::keyed(Quota::per_minute(
            FAILURES_PER_MINUTE,
        )))
    }

    /// Returns the refusal to give, which is another one if `peer` is over the limit.
    pub fn count(&self, peer: IpAddr, refusal: Refusal) -> Refusal {
        if self.0.len() > TIDY_ABOVE {
            self.0.retain_recent();
        }
        if status(refusal.code) != StatusCode::UNAUTHORIZED || self.0.check_key(&peer).is_ok() {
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
