//! How a provider has treated this server's latest refreshes.
//!
//! This is not stored. Each server has its own client secret and its own route to the provider, so
//! what works for one says nothing about another.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jiff::Timestamp;

#[derive(Default)]
pub struct Pace(Mutex<Latest>);

#[derive(Default)]
struct Latest {
    paused_until: Option<Instant>,
    /// When the latest refresh that passed had begun.
    pass_began_at: Option<Timestamp>,
}

impl Pace {
    pub fn pause_until(&self, end: Instant) {
        let mut latest = self.latest();
        latest.paused_until = latest.paused_until.max(Some(end));
    }

    pub fn is_paused(&self, now: Instant) -> bool {
        self.latest().paused_until.is_some_and(|end| now < end)
    }

    pub fn note_pass(&self, began_at: Timestamp) {
        self.latest().pass_began_at = Some(began_at);
    }

    /// Whether a refresh has begun after that moment, and passed.
    pub fn has_passed_since(&self, moment: Timestamp) -> bool {
        self.latest().pass_began_at.is_some_and(|at| at > moment)
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
