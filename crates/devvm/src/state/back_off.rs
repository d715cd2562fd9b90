//! How long a queued removal rests, so that a server that is gone does not slow every command.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// These are made without a rest, since most servers are only away for a moment.
const EAGER_TRIES: u32 = 3;
const FIRST_REST: SignedDuration = SignedDuration::from_mins(10);
const LONGEST_REST: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct FailedTries {
    count: u32,
    last_at: Timestamp,
}

impl FailedTries {
    pub fn add(&mut self, now: Timestamp) {
        self.count = self.count.saturating_add(1);
        self.last_at = now;
    }

    /// Each rest is twice as long as the one before. A clock that was set back ends it.
    pub fn is_resting(&self, now: Timestamp) -> bool {
        let Some(doublings) = self.count.checked_sub(EAGER_TRIES) else {
            return false;
        };
        let rest = FIRST_REST.saturating_mul(2_i32.saturating_pow(doublings));
        (SignedDuration::ZERO..rest.min(LONGEST_REST)).contains(&now.duration_since(self.last_at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rests_begin_at_the_third_failure_and_double_up_to_a_day() {
        for (count, minutes_later, is_resting) in [
            (2, 0, false),
            (3, 9, true),
            (3, 10, false),
            (4, 19, true),
            (500, 1439, true),
            (500, 1440, false),
            (500, -1, false),
        ] {
            let tries = FailedTries {
                count,
                last_at: Timestamp::UNIX_EPOCH,
            };
            let now = tries.last_at + SignedDuration::from_mins(minutes_later);
            assert_eq!(
                tries.is_resting(now),
                is_resting,
                "{count}, {minutes_later}"
            );
        }
    }
}
