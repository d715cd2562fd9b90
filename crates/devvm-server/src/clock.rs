//! The clock that the server's rules and chores go by. Tests move it.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use tokio::sync::watch;

/// The system's time of day, and the time that the process has run. Tests can move each ahead.
#[derive(Clone, Default)]
pub struct Clock {
    seconds_ahead: Arc<AtomicI64>,
    skipped: watch::Sender<Duration>,
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        Timestamp::now() + SignedDuration::from_secs(self.seconds_ahead.load(Ordering::Relaxed))
    }

    /// For measuring waits. A step of the time of day does not move it.
    pub fn instant(&self) -> Instant {
        Instant::now() + *self.skipped.borrow()
    }

    pub async fn sleep(&self, length: Duration) {
        let end = self.instant() + length;
        let mut skips = self.skipped.subscribe();
        while let Some(left) = end.checked_duration_since(self.instant()) {
            if tokio::time::timeout(left, skips.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Shortens every wait that is under way. The time of day stays as it is.
    pub fn skip(&self, by: Duration) {
        self.skipped.send_modify(|skipped| *skipped += by);
    }

    /// Moves the time of day.
    pub fn advance(&self, by: SignedDuration) {
        self.seconds_ahead
            .fetch_add(by.as_secs(), Ordering::Relaxed);
    }
}
