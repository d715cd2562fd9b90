//! Waiting for what the server does by itself, and doing things at once.

use devvm_server::clock::Clock;

use std::cell::RefCell;

use std::thread;
use std::time::{Duration, Instant};

/// Far longer than anything takes, even on a busy machine.
pub const LIMIT: Duration = Duration::from_secs(60);

thread_local! {
    /// The clocks of the servers that this thread has made.
    static CLOCKS: RefCell<Vec<Clock>> = const { RefCell::new(Vec::new()) };
}

/// From now on, the server with this clock does not rest between its chores while this thread waits.
pub(super) fn hurry_while_waiting(clock: &Clock) {
    CLOCKS.with_borrow_mut(|clocks| clocks.push(clock.clone()));
}

/// Most chores rest for a second.
fn skip_waits() {
    CLOCKS.with_borrow(|clocks| clocks.iter().for_each(|it| it.skip(Duration::from_secs(1))));
}

/// The first value that `check` finds.
#[track_caller]
pub fn wait_for<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + LIMIT;
    let mut pause = Duration::from_millis(10);
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "still not so after {LIMIT:?}");
        skip_waits();
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}

#[track_caller]
pub fn wait_until(mut is_so: impl FnMut() -> bool) {
    wait_for(|| is_so().then_some(()));
}

/// Calls `work` with each number below `count`, each on its own thread.
pub fn in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count)
            .map(|number| scope.spawn(move || work(number)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
