//! Generating the minion's key, which is most of a join's time.

use std::sync::mpsc;
use std::thread;

use devvm_protocol::PrivateKey;

const MOST_THREADS: usize = 4;

/// How long a search for primes takes is random. So each core searches, and the first key is used.
/// The other threads end soon after, or with the process.
pub fn generate() -> PrivateKey {
    let (sender, receiver) = mpsc::channel();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    for sender in std::iter::repeat_n(sender, cores.min(MOST_THREADS)) {
        thread::spawn(move || sender.send(PrivateKey::generate()).is_ok());
    }
    receiver.recv().expect("the system has randomness")
}
