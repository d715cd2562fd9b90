//! The time to sign with. AWS refuses a signature that is some minutes off, and a resumed guest's
//! clock may be days behind. So this clock follows the `Date` of the answers that we get.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::SystemTime;

use aws_smithy_async::time::TimeSource;
use jiff::{SignedDuration, Timestamp};

/// A smaller difference does no harm, and may only be the answer's time on its way.
const TOLERANCE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Debug, Clone, Default)]
pub(super) struct Clock {
    seconds_behind: Arc<AtomicI64>,
}

impl Clock {
    pub fn timestamp(&self) -> Timestamp {
        let now = Timestamp::now();
        let behind = SignedDuration::from_secs(self.correction());
        now.checked_add(behind).unwrap_or(now)
    }

    /// How many seconds this machine's clock is behind. If that has changed since a request was
    /// signed, the request is worth signing again.
    pub fn correction(&self) -> i64 {
        self.seconds_behind.load(Ordering::Relaxed)
    }

    pub fn follow(&self, right_time: Timestamp) {
        if right_time.duration_since(self.timestamp()).abs() > TOLERANCE {
            let behind = right_time.duration_since(Timestamp::now());
            self.seconds_behind
                .store(behind.as_secs(), Ordering::Relaxed);
        }
    }
}

impl TimeSource for Clock {
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.timestamp().as_duration().unsigned_abs()
    }
}
