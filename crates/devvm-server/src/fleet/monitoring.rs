//! What a monitor asks. It shows no credential, so it gets only a yes or no, and totals.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use devvm_protocol::{Code, GroupName};
use tokio::time::timeout;

use super::service::Fleet;
use crate::identity::past_grace;
use crate::masters::MasterStatus;
use crate::model::{Refusal, Result};
use crate::store::{GroupSize, UncheckedPeople, lease_clock};

/// Within the 10 s that most monitors wait.
const TIME_LIMIT: Duration = Duration::from_secs(8);

/// The most people that a warning names.
pub(super) const MOST_NAMED: usize = 10;

pub struct Totals {
    pub group_sizes: Vec<GroupSize>,
    /// For each group, the VMs that are due to lapse and spared by the cap.
    pub lapses_held_back: Vec<(GroupName, usize)>,
    pub unchecked_people: UncheckedPeople,
    pub masters: Vec<MasterStatus>,
}

impl Fleet {
    /// Whether a VM could enrol now.
    pub async fn health(&self) -> Result<()> {
        self.store.check_answers().await?;
        self.reconciler.heartbeat.check_can_write().await?;
        self.reconciler.master().await?;
        Ok(())
    }

    /// `health`, with an answer even if the database or a disk hangs.
    pub async fn health_in_time(self: Arc<Self>) -> Result<()> {
        // In a task of its own, the check runs to its end and is not cut off in a transaction.
        let check = tokio::spawn(async move { self.health().await });
        match timeout(TIME_LIMIT, check).await {
            Ok(Ok(result)) => result,
            _ => Err(Refusal::new(
                Code::DatabaseFailed,
                format_args!("the database or the master did not answer within {TIME_LIMIT:?}"),
                "check both",
            )),
        }
    }

    pub async fn totals(&self) -> Result<Totals> {
        let mut reader = self.store.read_for_chore().await?;
        let clock = lease_clock::read(&mut reader, &self.clock).await?;
        let settings = self.policy.settings();
        let mut due = HashMap::<_, u32>::new();
        for credential in reader.credentials_in_grace().await? {
            if past_grace(&mut reader, &credential, clock.reading, &settings)
                .await?
                .is_some()
            {
                for (_, group) in reader.active_vms_on(&credential).await? {
                    *due.entry(group).or_default() += 1;
                }
            }
        }
        let mut lapses_held_back = Vec::new();
        for (name, group) in &settings.groups {
            let suspended = due.get(name).copied().unwrap_or(0);
            let count = lease_clock::held_back(&mut reader, name, group, clock, suspended).await?;
            lapses_held_back.push((name.clone(), count));
        }
        Ok(Totals {
            group_sizes: reader.group_sizes().await?,
            lapses_held_back,
            unchecked_people: reader.unchecked_people(MOST_NAMED).await?,
            masters: self.reconciler.heartbeat.masters(&mut reader).await?,
        })
    }
}
