//! A limit on how often something may happen, counted for each key by itself.

use std::hash::Hash;

use governor::{DefaultKeyedRateLimiter, Quota};

/// With more keys than this on record, those that have been quiet are forgotten.
const TIDY_ABOVE: usize = 4096;

pub struct RateLimit<K: Hash + Eq + Clone>(DefaultKeyedRateLimiter<K>);

impl<K: Hash + Eq + Clone> RateLimit<K> {
    pub fn new(quota: Quota) -> Self {
        Self(DefaultKeyedRateLimiter::keyed(quota))
    }

    /// Counts one more, unless that would be too many.
    pub fn allows(&self, key: &K) -> bool {
        if self.0.len() > TIDY_ABOVE {
            self.0.retain_recent();
        }
        self.0.check_key(key).is_ok()
    }
}
