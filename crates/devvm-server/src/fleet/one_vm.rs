//! All that is known of one VM.

use std::cmp::Reverse;

use devvm_protocol::VmId;
use devvm_protocol::health::{Health, VmDetails};
use devvm_protocol::message::{KeyState, Vm};

use super::diagnosis::Requester;
use super::service::Fleet;
use super::{health_history, history};
use crate::audit::in_words;
use crate::identity::{Developer, Visitor, not_your_vm};
use crate::model::{Refusal, Result};

const HISTORY_LIMIT: u32 = 500;

pub struct OneVm {
    pub details: VmDetails,
    /// Whether the visitor may remove and restore it.
    pub may_act: bool,
}

impl Fleet {
    /// For the VM's owner, or a lead or viewer of its group.
    pub async fn details_of(&self, developer: Developer, id: &VmId) -> Result<VmDetails> {
        if let Some(record) = self.store.read().await?.vm(id).await?
            && !developer.sees(&record)
        {
            return Err(not_your_vm(&record));
        }
        let visitor = Visitor::Developer(developer.into());
        Ok(self.one_vm(&visitor, id).await?.details)
    }

    pub async fn one_vm(&self, visitor: &Visitor, id: &VmId) -> Result<OneVm> {
        let unknown = || Refusal::unknown_vm(id);
        let mut reader = self.store.read().await?;
        let record = reader.vm(id).await?.ok_or_else(unknown)?;
        visitor.check_sees(&record)?;
        let mut found = self
            .health_of(&mut reader, std::slice::from_ref(id))
            .await?;
        let mut vm_health = found.pop().ok_or_else(unknown)?;
        let mut filter = history::visible_to(visitor);
        filter.vm = Some(id.clone());
        filter.limit = Some(HISTORY_LIMIT);
        filter.without_routine = true;
        let events = reader.events_before(&filter, i64::MAX).await?;
        let mut changes = reader.health_histories(std::slice::from_ref(id)).await?;
        drop(reader);

        let status = self.reconciler.key_status(id, &record.public_key).await;
        let key = status.ok().map(KeyState::from);
        // The next scan for drift would find this too.
        let lacks_key = record.is_active() && key.is_some_and(|key| key != KeyState::Accepted);
        if lacks_key && !record.is_owed() && vm_health.health != Health::CutOff {
            vm_health
                .health_since
                .take_if(|_| vm_health.health != Health::KeyLost);
            vm_health.health = Health::KeyLost;
        }
        let listed = Requester::from(visitor).diagnose(vm_health);
        let changes = changes.remove(id).into_iter().flatten();
        let mut history: Vec<_> = changes.map(health_history::in_words).collect();
        history.extend(events.iter().map(in_words));
        history.sort_by_key(|entry| Reverse(entry.at));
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
        let record = self.store.read().await?.known_vm(id).await?;
        visitor.check_may_act_on(&record)?;
        Ok(record.vm)
    }
}
