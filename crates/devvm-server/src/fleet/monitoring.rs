//! What a monitor asks. It shows no credential, so it gets only a yes or no, and totals.

use std::sync::Arc;
use std::time::Duration;

use devvm_protocol::{Code, GroupName};
use tokio::time::timeout;

use super::service::Fleet;
use crate::identity::past_grace;
use crate::masters::MasterStatus;
use crate::model::{OwnerId, Refusal, Result};
use crate::store::{GroupSize, lease_clock};

/// Within the 10 s that most monitors wait.
const TIME_LIMIT: Duration = Duration::from_secs(8);

pub struct Totals {
    pub group_sizes: Vec<GroupSize>,
    /// For each group, the VMs that are due to lapse and spared by the cap.
    pub lapses_held_back: Vec<(GroupName, usize)>,
    /// How many people their identity provider gave no answer on, and one of the reasons.
    pub unchecked_people: (u32, Option<String>),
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
        let mut due = reader.suspended_logins().await?;
        let settings = self.policy.settings();
        due.retain(|login| past_grace(login, clock.reading, &settings).is_some());
        let mut lapses_held_back = Vec::new();
        for (name, group) in &settings.groups {
            let mut suspended = 0;
            for login in due.iter().filter(|login| login.group == *name) {
                suspended += reader
                    .active_of(&OwnerId::Login(login.id.clone()), name)
                    .await?;
            }
            let count = lease_clock::held_back(&mut reader, name, group, clock, suspended).await?;
            lapses_held_back.push((name.clone(), count));
        }
        Ok(Totals {
            group_sizes: reader.group_sizes().await?,
            lapses_held_back,
            unchecked_people: reader.unchecked_people().await?,
            masters: self.reconciler.heartbeat.masters(&mut reader).await?,
        })
    }
}
