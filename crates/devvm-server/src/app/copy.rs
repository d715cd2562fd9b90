//! Copying the registry that is open, for a backup or a move to another database.

use devvm_local::Failure;

use super::registry::Registry;
use crate::backup::{LastEvent, check_no_other_server_runs, copy_registry};
use crate::model::{Operator, Result};
use crate::settings::Database;
use crate::store::Writer;

impl Registry {
    /// Copies the registry as of one moment into an empty database, whole or not at all.
    pub async fn copy_into(
        &self,
        _: &Operator,
        database: &Database,
    ) -> devvm_local::Result<LastEvent> {
        let heartbeat = &self.reconciler.heartbeat;
        let reset = async |copy: &mut Writer| heartbeat.reset_in_copy(copy).await;
        copy_registry(&self.store, &self.settings(), database, reset).await
    }

    /// Afterwards this registry's database is refused, so that nobody works with what is out of date.
    pub async fn move_to(&self, operator: &Operator, target: &Database) -> devvm_local::Result<()> {
        self.lock.exclude_others()?;
        check_no_other_server_runs(&self.store, &self.settings(), self.clock.now()).await?;
        let moment = self.copy_into(operator, target).await?;
        let mark = async {
            let mut writer = self.store.write().await?;
            moment.check_is_latest(&mut writer).await?;
            writer.mark_moved(target).await?;
            Result::<_>::Ok(writer.commit().await?)
        };
        let not_moved =
            format!("the registry was not moved, so empty {target} before the next try");
        (mark.await).map_err(|refusal| Failure::from(refusal).within(not_moved))
    }
}
