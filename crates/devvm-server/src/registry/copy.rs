//! Copying the whole registry, for a backup or a move to another database.

use devvm_protocol::Code;

use super::access::Operator;
use super::{Refusal, Registry, Result};
use crate::settings::Database;
use crate::store::Store;

impl Registry {
    /// Copies it as of one moment into an empty database, whole or not at all.
    pub async fn copy_into(&self, _: &Operator, database: &Database) -> devvm_local::Result<()> {
        let target = Store::create(database, self.settings().salt.name.as_str()).await?;
        let copied = self.fill(&target, database).await;
        target.close().await;
        Ok(copied?)
    }

    async fn fill(&self, target: &Store, database: &Database) -> Result<()> {
        let mut writer = target.write().await?;
        if !writer.is_empty().await? {
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("{database} holds a registry already"),
                "give an empty database; if a move was cut short, empty this one and repeat it",
            ));
        }
        self.store.snapshot().await?.copy_into(&mut writer).await?;
        self.reconciler.heartbeat.reset_in_copy(&mut writer).await?;
        Ok(writer.commit().await?)
    }
}
