//! Keeping up with the master's own settings. A master reads them when it starts, so that is when
//! the server asks again.

use std::time::SystemTime;

use super::reconciler::Reconciler;
use crate::blocking::blocking;
use crate::model::Result;
use crate::salt::{Learned, LearnedFile, MasterOptions};

impl Reconciler {
    /// The master's settings as last learned, which guests are given.
    pub async fn learned(&self) -> Result<Option<Learned>> {
        Ok(self.on_master(|master| master.check()).await?.learned)
    }

    /// What Salt says now.
    pub async fn ask_for_options(&self) -> devvm_local::Result<MasterOptions> {
        let backend = self.backend();
        blocking(move || backend.ask_for_options()).await
    }

    pub async fn learn(&self, options: MasterOptions) -> devvm_local::Result<()> {
        let file = LearnedFile::new(&self.folder);
        blocking(move || {
            let started_at = options.started_at();
            file.store(options, started_at).map(drop)
        })
        .await
    }

    pub async fn master_started_at(&self) -> Result<Option<SystemTime>> {
        self.on_master(|master| Ok(master.started_at())).await
    }
}
