//! Keeping slow work off the runtime's two threads, which every request shares.

use devvm_local::{Failure, Result};

/// Runs `work` on a thread that may wait for a disk or a network, or compute for long.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Failure::new)?
}
