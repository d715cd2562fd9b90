//! Running async libraries from code that blocks.

use std::io;

use tokio::runtime::{Builder, Runtime};

/// A runtime on the caller's own thread.
pub struct BlockingRuntime(Option<Runtime>);

impl BlockingRuntime {
    pub fn new() -> io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        Ok(Self(Some(runtime)))
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.as_ref().expect("taken only on drop").block_on(work)
    }
}

impl Drop for BlockingRuntime {
    fn drop(&mut self) {
        // A plain drop would wait for a name look-up that has outlived its deadline.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
