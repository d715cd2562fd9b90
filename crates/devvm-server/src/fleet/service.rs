//! What the answers about the fleet are worked out from.

use std::sync::Arc;

use devvm_protocol::GroupName;

use super::chore_board::ChoreBoard;
use crate::clock::Clock;
use crate::identity::IdentityServices;
use crate::masters::Reconciler;
use crate::model::{Policy, Result};
use crate::store::Store;

pub struct Fleet {
    pub chores: ChoreBoard,
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) identity: Arc<IdentityServices>,
    pub(super) reconciler: Arc<Reconciler>,
}

impl Fleet {
    pub(crate) fn new(
        store: &Arc<Store>,
        policy: &Policy,
        clock: &Clock,
        identity: &Arc<IdentityServices>,
        reconciler: &Arc<Reconciler>,
    ) -> Self {
        Self {
            chores: ChoreBoard::new(clock),
            store: store.clone(),
            policy: policy.clone(),
            clock: clock.clone(),
            identity: identity.clone(),
            reconciler: reconciler.clone(),
        }
    }

    /// A group that server.toml no longer has may still have rows. If it has none either, its name
    /// was most likely mistyped.
    pub(super) fn check_no_typo(&self, group: Option<&GroupName>) -> Result<()> {
        if let Some(name) = group {
            self.policy.group(name)?;
        }
        Ok(())
    }
}
