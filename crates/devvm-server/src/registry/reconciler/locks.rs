//! The sole right to touch one id's files on the master.

use std::fs::File;
use std::path::PathBuf;

use devvm_local::file;
use devvm_protocol::VmId;
use tokio::sync::{Mutex, MutexGuard};

use crate::blocking::blocking;
use crate::registry::{Refusal, Result};

/// Ids share 16 locks, by their last hex digit. Each is a file lock, because the operator's
/// commands run in other processes than the server.
pub(super) struct IdLocks {
    folder: PathBuf,
    /// A task waits here first, so that a burst does not fill every blocking thread with waiters.
    queues: [Mutex<()>; 16],
}

pub(in crate::registry) struct IdLock<'a> {
    id: VmId,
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

    pub async fn take(&self, id: &VmId) -> Result<IdLock<'_>> {
        let digit = &id.as_str()[id.as_str().len() - 1..];
        let number = usize::from_str_radix(digit, 16).expect("an id ends in hex digits");
        let first_in_queue = self.queues[number].lock().await;
        let path = self.folder.join(digit);
        let file = blocking(move || file::lock(&path))
            .await
            .map_err(Refusal::key_store)?;
        Ok(IdLock {
            id: id.clone(),
            _file: file,
            _first_in_queue: first_in_queue,
        })
    }
}

impl IdLock<'_> {
    pub fn id(&self) -> &VmId {
        &self.id
    }
}
