//! Making sure that every master has dropped some keys. The other masters' servers do that by
//! themselves, and note it in the database.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use devvm_local::terminal::count;
use devvm_protocol::{Code, VmId};

use super::reconciler::Reconciler;
use crate::model::{Refusal, Result};
use crate::store::PAGE;

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// For a server that runs, and drops no key in all that time. It is less than a client waits.
const PATIENCE: Duration = Duration::from_secs(10);

/// How many of the keys each master has yet to drop, by its name.
type Left = BTreeMap<String, usize>;

impl Reconciler {
    pub(crate) async fn check_all_have_dropped(&self, ids: &[VmId]) -> Result<()> {
        let left = self.wait_for_other_servers(ids).await?;
        if left.is_empty() {
            return self.check_no_other_key_is_accepted(ids).await;
        }
        let each = left.iter().map(|(name, keys)| {
            format!("the master {name} has yet to drop {}", count(*keys, "key"))
        });
        Err(Refusal::new(
            Code::KeyStoreFailed,
            Vec::from_iter(each).join("; "),
            "its server does that as soon as it can: start it, or see its log; if that master is \
             gone for good, run `devvm-server master forget`",
        ))
    }

    async fn check_no_other_key_is_accepted(&self, ids: &[VmId]) -> Result<()> {
        let mut each = Vec::new();
        for page in ids.chunks(PAGE) {
            for (id, master) in self.store.read().await?.with_other_keys(page).await? {
                each.push(format!("the master {master} accepts another key as {id}"));
            }
        }
        if each.is_empty() {
            return Ok(());
        }
        Err(Refusal::new(
            Code::IdTaken,
            each.join("; "),
            "devvm removes only keys that it has a record of; run `salt-key -d ID` on that master",
        ))
    }

    async fn wait_for_other_servers(&self, ids: &[VmId]) -> Result<Left> {
        let mut left = self.keys_left(ids).await?;
        let mut last_progress = Instant::now();
        while last_progress.elapsed() < PATIENCE && self.any_is_served(&left).await? {
            tokio::time::sleep(LOOK_EVERY).await;
            let now_left = self.keys_left(ids).await?;
            if now_left != left {
                (left, last_progress) = (now_left, Instant::now());
            }
        }
        Ok(left)
    }

    async fn keys_left(&self, ids: &[VmId]) -> Result<Left> {
        let mut left = Left::new();
        for page in ids.chunks(PAGE) {
            for master in self.store.read().await?.masters_yet_to_drop(page).await? {
                *left.entry(master).or_default() += 1;
            }
        }
        Ok(left)
    }

    async fn any_is_served(&self, left: &Left) -> Result<bool> {
        if left.is_empty() {
            return Ok(false);
        }
        let mut reader = self.store.read_for_report().await?;
        let masters = self.heartbeat.masters(&mut reader).await?;
        Ok((masters.iter()).any(|it| it.served && left.contains_key(&it.master.name)))
    }
}
