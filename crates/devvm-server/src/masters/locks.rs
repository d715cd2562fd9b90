//! The sole right to touch some ids' files on the master.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use devvm_local::{Failure, file};
use devvm_protocol::VmId;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{sleep, timeout};

use crate::model::{Refusal, Result};

const LOCKS: usize = 16;
/// How often, and for how long, to try for a lock that another process holds.
const TRY_EVERY: Duration = Duration::from_millis(2);
const PATIENCE: Duration = Duration::from_secs(30);

/// Ids share 16 locks, by the sum of their characters. Each is a file lock, because the operator's
/// commands run in other processes than the server.
pub(super) struct IdLocks {
    folder: PathBuf,
    /// A task waits here first, so that the tasks of one process take turns.
    queues: [Mutex<()>; LOCKS],
}

/// Held for one id, or for a batch of ids that share a lock.
pub(crate) struct IdLock<'a> {
    ids: Vec<VmId>,
    _file: File,
    _first_in_queue: MutexGuard<'a, ()>,
}

impl IdLocks {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            queues: Default::default(),
        }
    }

    /// `batch` is one id, or one of `batches`.
    pub async fn take(&self, batch: &[VmId]) -> Result<IdLock<'_>> {
        let number = lock_number(&batch[0]);
        assert!(batch.iter().all(|id| lock_number(id) == number));
        let first_in_queue = self.queues[number].lock().await;
        let path = self.folder.join(format!("{number:x}"));
        let file = timeout(PATIENCE, lock_when_free(&path)).await;
        let file = file.unwrap_or_else(|_| Err(held_too_long(&path)));
        Ok(IdLock {
            ids: batch.to_vec(),
            _file: file.map_err(Refusal::key_store)?,
            _first_in_queue: first_in_queue,
        })
    }
}

impl IdLock<'_> {
    pub fn ids(&self) -> &[VmId] {
        &self.ids
    }
}

/// Splits `ids` into batches of at most `size` that each share a lock. The locks take turns, so
/// that a join waits for one batch at most.
pub(super) fn batches(ids: &[VmId], size: usize) -> Vec<Vec<VmId>> {
    let mut by_lock: [Vec<VmId>; LOCKS] = Default::default();
    for id in ids {
        by_lock[lock_number(id)].push(id.clone());
    }
    let turns = by_lock.iter().flat_map(|ids| ids.chunks(size).enumerate());
    let mut turns: Vec<_> = turns.collect();
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, batch)| batch.to_vec()).collect()
}

fn lock_number(id: &VmId) -> usize {
    id.as_str().bytes().map(usize::from).sum::<usize>() % LOCKS
}

async fn lock_when_free(path: &Path) -> devvm_local::Result<File> {
    loop {
        if let Some(file) = file::try_lock(path)? {
            return Ok(file);
        }
        sleep(TRY_EVERY).await;
    }
}

fn held_too_long(path: &Path) -> Failure {
    let path = path.display();
    Failure::new(format_args!(
        "another process has held {path} for {PATIENCE:?}"
    ))
    .hint("end the devvm-server command that is stuck")
}
