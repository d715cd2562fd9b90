//! Changing the state of the VMs that an operator's command has ended.

use super::states::Transitions;
use crate::model::{Actor, Cause, Result};
use crate::store::{Ending, Writer};

/// In one transaction.
const AT_ONCE: usize = 50;

impl Transitions {
    /// Changes the state of each VM that any command has ended. The masters are then owed that.
    pub(in crate::vms) async fn carry_out_endings(&self, fallback: &Actor) -> Result<()> {
        // Most of the time there is none, which takes no write lock to see.
        while !self.store.read().await?.some_endings(1).await?.is_empty() {
            let mut writer = self.store.write().await?;
            for ending in writer.some_endings(AT_ONCE).await? {
                self.carry_out(&mut writer, ending, fallback).await?;
            }
            writer.commit_batch().await?;
        }
        Ok(())
    }

    async fn carry_out(&self, writer: &mut Writer, ending: Ending, fallback: &Actor) -> Result<()> {
        let Ending { id, reason, actor } = ending;
        let actor = actor.unwrap_or_else(|| fallback.clone());
        let record = writer.known_vm(&id).await?;
        if !record.is_active() {
            // Even if the VM's state stays as it is, its key may have been put back by hand.
            writer.owe_removal_to_masters(&id).await?;
        }
        match reason.cause {
            Cause::Revoked => self.mark_revoked(writer, &actor, &record, &reason).await?,
            _ => self.mark_removed(writer, &actor, &record, &reason).await?,
        }
        Ok(writer.delete_ending(&id, reason.cause).await?)
    }
}
