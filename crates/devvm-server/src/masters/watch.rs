//! How a running server follows the settings of a master on its own host.

use std::path::PathBuf;
use std::time::SystemTime;

use devvm_local::{Result, file};
use tokio::sync::Mutex;

use super::reconciler::Reconciler;
use crate::blocking::blocking;
use crate::salt::{MasterOptions, Probe};

#[derive(Default)]
pub struct MasterWatch {
    /// A file with the output of `devvm-server master describe`, for a server that may not read
    /// the master's settings itself.
    description: Option<PathBuf>,
    last_start: Mutex<Option<SystemTime>>,
}

impl MasterWatch {
    pub fn new(description: Option<PathBuf>) -> Self {
        Self {
            description,
            last_start: Mutex::default(),
        }
    }

    /// A failure is only logged, since what was learned before is most likely still true.
    pub async fn learn(&self, reconciler: &Reconciler) {
        if let Err(failure) = self.try_to_learn(reconciler).await {
            tracing::warn!(
                cause = failure.to_string(),
                hint = "after a change to them, run `devvm-server master learn`",
                "cannot ask Salt for the master's settings"
            );
        }
    }

    pub async fn learn_if_restarted(&self, reconciler: &Reconciler) -> Result<()> {
        let started_at = reconciler.master_started_at().await?;
        if started_at != *self.last_start.lock().await {
            self.learn(reconciler).await;
        }
        Ok(())
    }

    async fn try_to_learn(&self, reconciler: &Reconciler) -> Result<()> {
        // Through salt-api, each check of the master brings its settings.
        if reconciler.policy.settings().salt.api.is_some() {
            return Ok(());
        }
        let mut last_start = self.last_start.lock().await;
        *last_start = reconciler.master_started_at().await?;
        let options = match self.read_description(reconciler).await? {
            Some(options) => options,
            None => reconciler.ask_for_options().await?,
        };
        reconciler.learn(options).await
    }

    /// `None` if describing failed, or was of another master than ours.
    async fn read_description(&self, reconciler: &Reconciler) -> Result<Option<MasterOptions>> {
        let Some(path) = self.description.clone() else {
            return Ok(None);
        };
        let text = blocking(move || file::read(&path)).await?;
        let probe = serde_json::from_slice::<Probe>(&text.unwrap_or_default()).ok();
        let settings = reconciler.policy.settings();
        let ours = probe.filter(|probe| probe.config_dir == settings.salt.config_dir());
        Ok(ours.map(|probe| probe.options))
    }
}
