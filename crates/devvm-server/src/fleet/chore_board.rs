//! Which chores have stopped: they keep failing, or hang.
//!
//! It goes by the time that the process has run, so a step of the system's clock changes nothing.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use devvm_protocol::Code;

use crate::clock::Clock;
use crate::model::{Refusal, Result};

/// Longer than a restart of the database or the master.
const LONGEST_FAILURE: Duration = Duration::from_secs(15);
/// Longer than any one wait for the database, the master or a lock.
const LONGEST_WAIT: Duration = Duration::from_secs(90);

pub struct ChoreBoard {
    clock: Clock,
    states: Mutex<BTreeMap<&'static str, ChoreState>>,
}

#[derive(Default)]
struct ChoreState {
    failing_since: Option<Instant>,
    /// During a turn: when it last got a step further.
    waiting_since: Option<Instant>,
}

impl ChoreBoard {
    pub fn new(clock: &Clock) -> Self {
        Self {
            clock: clock.clone(),
            states: Mutex::default(),
        }
    }

    /// Runs one turn of a chore. A turn may take any time, as long as it gets on.
    pub async fn watch<T, E>(
        &self,
        chore: &'static str,
        turn: impl Future<Output = std::result::Result<T, E>>,
    ) -> std::result::Result<T, E> {
        let mut turn = pin!(turn);
        // A task is polled when something that it waited for has happened.
        let outcome = poll_fn(|context| {
            self.states().entry(chore).or_default().waiting_since = Some(self.clock.instant());
            turn.as_mut().poll(context)
        })
        .await;

        let mut states = self.states();
        let state = states.entry(chore).or_default();
        state.waiting_since = None;
        state.failing_since = match outcome {
            Ok(_) => None,
            Err(_) => state.failing_since.or(Some(self.clock.instant())),
        };
        outcome
    }

    /// Each chore that has had a turn, and whether it has stopped.
    pub fn all(&self) -> Vec<(&'static str, bool)> {
        let states = self.states();
        let stopped = states
            .iter()
            .map(|(chore, it)| (*chore, it.has_stopped(self.clock.instant())));
        stopped.collect()
    }

    pub fn check_none_has_stopped(&self) -> Result<()> {
        let stopped = self
            .all()
            .into_iter()
            .filter(|(_, has_stopped)| *has_stopped);
        let stopped: Vec<_> = stopped.map(|(chore, _)| chore).collect();
        if stopped.is_empty() {
            return Ok(());
        }
        Err(Refusal::new(
            Code::ChoreStopped,
            format_args!("the server cannot {}", stopped.join(", or ")),
            "its log has the cause",
        ))
    }

    fn states(&self) -> MutexGuard<'_, BTreeMap<&'static str, ChoreState>> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ChoreState {
    fn has_stopped(&self, now: Instant) -> bool {
        let is_over = |since: Option<Instant>, limit| since.is_some_and(|at| now - at > limit);
        is_over(self.failing_since, LONGEST_FAILURE) || is_over(self.waiting_since, LONGEST_WAIT)
    }
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Waker};

    use super::*;

    #[test]
    fn a_turn_that_hangs_has_stopped_until_it_gets_on() {
        let clock = Clock::default();
        let board = ChoreBoard::new(&clock);
        let mut turn = pin!(board.watch("sweep", std::future::pending::<Result<()>>()));
        let mut wake = || {
            assert!(
                turn.as_mut()
                    .poll(&mut Context::from_waker(Waker::noop()))
                    .is_pending()
            )
        };
        wake();
        assert_eq!(board.all(), [("sweep", false)]);

        clock.skip(LONGEST_WAIT + Duration::from_secs(1));
        assert_eq!(board.all(), [("sweep", true)]);

        wake();
        assert_eq!(board.all(), [("sweep", false)]);
    }
}
