//! Waiting for something that sends no signal.

use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Returns whether `condition` came true in time. The longer it waits, the less often it looks.
pub fn until(timeout: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !condition() {
        if started.elapsed() >= timeout {
            return false;
        }
        std::thread::sleep((started.elapsed() / 20).clamp(FIRST_PAUSE, LONGEST_PAUSE));
    }
    true
}
