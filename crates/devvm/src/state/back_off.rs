//! How long a queued removal waits between tries, so that a server that is gone does not slow every
//! command.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Most servers are only away for a moment.
const TRIES_WITHOUT_DELAY: u32 = 3;
const FIRST_DELAY: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_DELAY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct BackOff {
    count: u32,
    last_at: Timestamp,
}

impl BackOff {
    pub fn add_failure(&mut self, now: Timestamp) {
        self.count = self.count.saturating_add(1);
        self.last_at = now;
    }

    /// Each delay is twice as long as the one before. A clock that was set back ends the delay.
    pub fn is_waiting(&self, now: Timestamp) -> bool {
        let Some(doublings) = self.count.checked_sub(TRIES_WITHOUT_DELAY) else {
            return false;
        };
        let delay = FIRST_DELAY.saturating_mul(2_i32.saturating_pow(doublings));
        (SignedDuration::ZERO..delay.min(LONGEST_DELAY)).contains(&now.duration_since(self.last_at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_begin_at_the_third_failure_and_double_up_to_a_day() {
        for (count, minutes_later, is_waiting) in [
            (2, 0, false),
            (3, 9, true),
            (3, 10, false),
            (4, 19, true),
            (500, 1439, true),
            (500, 1440, false),
            (500, -1, false),
        ] {
            let tries = BackOff {
                count,
                last_at: Timestamp::UNIX_EPOCH,
            };
            let now = tries.last_at + SignedDuration::from_mins(minutes_later);
            assert_eq!(
                tries.is_waiting(now),
                is_waiting,
                "{count}, {minutes_later}"
            );
        }
    }
}
