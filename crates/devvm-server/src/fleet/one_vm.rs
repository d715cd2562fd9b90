//! All that is known of one VM.

use devvm_protocol::VmId;
use devvm_protocol::health::{Health, VmDetails};
use devvm_protocol::message::{KeyState, Vm};

use super::diagnosis::Asker;
use super::history;
use super::lists::Reports;
use crate::identity::{Owner, Visitor, not_your_vm};
use crate::model::{Refusal, Result, known_vm};

const HISTORY_LIMIT: u32 = 500;

pub struct OneVm {
    pub details: VmDetails,
    /// Whether the visitor may remove and restore it.
    pub may_act: bool,
}

impl Reports {
    /// For the VM's owner, or a lead or viewer of its group.
    pub async fn details_of(&self, owner: Owner, id: &VmId) -> Result<VmDetails> {
        if let Some(record) = self.store.read().await?.vm(id).await?
            && !owner.sees(&record)
        {
            return Err(not_your_vm(&record));
        }
        let visitor = Visitor::Developer(owner.into());
        Ok(self.one_vm(&visitor, id).await?.details)
    }

    pub async fn one_vm(&self, visitor: &Visitor, id: &VmId) -> Result<OneVm> {
        let unknown = || Refusal::unknown_vm(id);
        let mut reader = self.store.read().await?;
        let record = reader.vm(id).await?.ok_or_else(unknown)?;
        visitor.check_sees(&record)?;
        let mut examined = self.examine(&mut reader, std::slice::from_ref(id)).await?;
        let mut examined = examined.pop().ok_or_else(unknown)?;
        let mut filter = history::visible_to(visitor);
        filter.vm = Some(id.clone());
        filter.limit = Some(HISTORY_LIMIT);
        let events = reader.events_before(&filter, i64::MAX).await?;
        drop(reader);

        let status = self.reconciler.key_status(id, &record.public_key).await;
        let key = status.ok().map(KeyState::from);
        // The next look for drift would find this too.
        let lacks_key = record.is_active() && key.is_some_and(|key| key != KeyState::Accepted);
        if lacks_key && !record.is_owed() && examined.health != Health::CutOff {
            examined.health = Health::KeyLost;
        }
        let listed = Asker::from(visitor).diagnose(examined);
        let history = events.iter().map(history::in_words).collect();
        Ok(OneVm {
            details: VmDetails {
                listed,
                key,
                history,
            },
            may_act: visitor.check_may_act_on(&record).is_ok(),
        })
    }

    /// The VM that the visitor is about to remove or restore.
    pub async fn vm_to_act_on(&self, visitor: &Visitor, id: &VmId) -> Result<Vm> {
        let record = known_vm(&mut self.store.read().await?, id).await?;
        visitor.check_may_act_on(&record)?;
        Ok(record.vm)
    }
}
