//! The webhook recipe's two actions, `register` and `unregister`.
//!
//! The caller sends only an id, and the key comes from the master's pending keys. A `register` that
//! comes before its minion's key is held for a while, and carried out when the key arrives.

use std::sync::Arc;

use devvm_protocol::message::VmState;
use devvm_protocol::{Code, PublicKey, VmId};
use jiff::SignedDuration;

use super::refusals::{banned, check_no_ban_elsewhere, id_taken, removed};
use super::removal::Removals;
use super::transitions::{Join, Transitions};
use crate::audit::refusal_event;
use crate::clock::Clock;
use crate::identity::{Admission, Authenticated, Keys, UnrevokedKey, ValidKey};
use crate::masters::Reconciler;
use crate::model::{Actor, Cause, KeyRecord, Policy, Refusal, Result, VmRecord};
use crate::salt::{KeyFiles, KeyStatus, parse_key};
use crate::store::{Store, Writer};

const HOLD_FOR: SignedDuration = SignedDuration::from_mins(2);
const MOST_HOLDS: usize = 1000;

#[derive(PartialEq)]
pub enum Registered {
    Done,
    /// The minion's key has yet to arrive.
    Held,
}

#[derive(PartialEq)]
enum Call {
    New,
    /// One that was held, and whose key is now pending.
    Held,
}

/// What the master has of the minion that is to be registered.
enum MinionKey {
    AlreadyAccepted,
    Pending(PublicKey),
    NotYetSent,
}

pub struct Webhook {
    pub(super) store: Arc<Store>,
    pub(super) policy: Policy,
    pub(super) clock: Clock,
    pub(super) keys: Keys,
    pub(super) reconciler: Arc<Reconciler>,
    pub(super) transitions: Transitions,
    pub(super) removals: Removals,
}

impl Webhook {
    pub async fn register(&self, key: ValidKey, id: &VmId) -> Result<Registered> {
        self.try_register(key, id, Call::New)
            .await
            .map_err(|refusal| refusal.about(id))
    }

    pub async fn unregister(&self, key: &UnrevokedKey, id: &VmId) -> Result<()> {
        self.try_unregister(key, id)
            .await
            .map_err(|refusal| refusal.about(id))
    }

    /// Carries out the held calls whose keys have arrived.
    pub async fn honour_holds(&self, server: &Actor) -> Result<()> {
        let holds = self.store.read().await?.holds(self.clock.now()).await?;
        if holds.is_empty() {
            return Ok(());
        }
        let pending = self.reconciler.pending().await?;
        for (id, key_id) in holds.iter().filter(|(id, _)| pending.contains(id)) {
            let outcome = match self.keys.authenticate_earlier(server, key_id).await {
                Ok(key) => {
                    let actor = key.actor().clone();
                    let outcome = self.try_register(key, id, Call::Held).await;
                    outcome.map_err(|refusal| refusal.of(&actor).about(id))
                }
                Err(refusal) => Err(refusal),
            };
            if let Err(refusal) = outcome {
                self.give_up_hold(server, id, refusal).await?;
            }
        }
        Ok(())
    }

    /// Nobody waits for the answer any more, so a refusal goes only to the audit trail.
    async fn give_up_hold(&self, server: &Actor, id: &VmId, refusal: Refusal) -> Result<()> {
        if matches!(refusal.code, Code::KeyStoreFailed | Code::DatabaseFailed) {
            // These failures pass, so the hold stays for another try.
            return Err(refusal);
        }
        let actor = refusal.actor.as_deref().unwrap_or(server);
        let event = refusal_event("a held register", actor, &refusal, self.clock.now());
        let mut writer = self.store.write().await?;
        writer.insert_event(event).await?;
        writer.release(id).await?;
        Ok(writer.commit().await?)
    }

    async fn try_register(&self, key: ValidKey, id: &VmId, call: Call) -> Result<Registered> {
        let actor = key.actor().clone();
        self.check_hook_is_on(key.record(), id)?;
        self.reconciler.master().await?;
        let lock = self.reconciler.lock(id).await?;
        // If a removal is still owed, the old key would be taken for this minion's.
        self.transitions.apply(&actor, &lock).await?;
        let keys = self.reconciler.keys(id).await?;

        let mut writer = self.store.write().await?;
        let was_held = writer.release(id).await?;
        if call == Call::Held && !was_held {
            // An `unregister` or a repeat of the call has ended the hold meanwhile.
            return Ok(Registered::Done);
        }
        let known = writer.vm(id).await?;
        if let Some(record) = known.as_ref().filter(|record| record.is_removed_for_good()) {
            return Err(removed(&record.vm).with_hint("draw a new id"));
        }
        check_no_ban_elsewhere(&mut writer, id).await?;
        match minion_key(id, &keys, known.as_ref())? {
            MinionKey::AlreadyAccepted => {}
            MinionKey::NotYetSent => {
                self.hold(&mut writer, &key, id).await?;
                writer.commit().await?;
                return Ok(Registered::Held);
            }
            MinionKey::Pending(public_key) => {
                // The hook registers a removed id for a new machine, which is a new use of the key.
                let retried = known.as_ref().filter(|it| it.vm.state != VmState::Removed);
                self.keys.spend_on_join(&mut writer, &key, retried).await?;
                let admission = Admission::Key(key);
                let join = Join {
                    admission: &admission,
                    id,
                    group: admission.group(&self.policy, id),
                    known: known.as_ref(),
                    public_key: &public_key,
                    key_status: KeyStatus::Absent,
                    agent: None,
                };
                self.transitions.activate(&mut writer, &join).await?;
            }
        }
        writer.commit().await?;

        let vm = self.transitions.apply(&actor, &lock).await?.pop();
        if keys.accepted.is_none() && vm.is_some_and(|vm| vm.state == VmState::Lapsed) {
            // Another key was accepted, or the id rejected, between our look and our write.
            return Err(id_taken(id));
        }
        Ok(Registered::Done)
    }

    async fn hold(&self, writer: &mut Writer, key: &ValidKey, id: &VmId) -> Result<()> {
        let record = key.record();
        // What would be refused later is refused now, while the caller can hear it.
        self.keys.check_has_a_use(record)?;
        self.transitions
            .check_quotas(
                writer,
                self.policy.group_of_key(record, id),
                &key.ownership(None),
            )
            .await?;
        let now = self.clock.now();
        if writer.holds(now).await?.len() >= MOST_HOLDS {
            return Err(Refusal::new(
                Code::QuotaExceeded,
                format_args!("{MOST_HOLDS} calls are already waiting for their minion's key"),
                "start the minion, and call again",
            ));
        }
        Ok(writer.hold(id, &record.id, now, now + HOLD_FOR).await?)
    }

    async fn try_unregister(&self, key: &UnrevokedKey, id: &VmId) -> Result<()> {
        self.check_hook_is_on(key.record(), id)?;
        let mut writer = self.store.write().await?;
        let was_held = writer.release(id).await?;
        let is_known = writer.vm(id).await?.is_some();
        writer.commit().await?;
        if !is_known {
            // With no key on the master, the caller has what it asked for.
            if was_held || self.reconciler.keys(id).await?.accepted.is_none() {
                return Ok(());
            }
            let hint = "the operator can adopt it with `devvm-server vm import`";
            return Err(Refusal::unknown_vm(id).with_hint(hint));
        }

        let only_without_agent = |record: &VmRecord| {
            if record.token.is_none()
                && record.vm.group == *self.policy.group_of_key(key.record(), id)
            {
                return Ok(Cause::Unregistered.worded("the hook unregistered it"));
            }
            Err(Refusal::new(
                Code::NotYourVm,
                format_args!("{id} did not come in by this group's hook or by import"),
                "its owner removes it with `vagrant destroy` or `devvm destroy`",
            ))
        };
        self.removals
            .remove(key.actor(), id, only_without_agent)
            .await?;
        Ok(())
    }

    fn check_hook_is_on(&self, key: &KeyRecord, id: &VmId) -> Result<()> {
        let name = self.policy.group_of_key(key, id);
        if self.policy.group_with_id(name, id)?.hook {
            return Ok(());
        }
        Err(Refusal::new(
            Code::HookIsOff,
            format_args!("group {name} does not take the webhook"),
            format_args!("the operator can set `hook = true` in [groups.{name}]"),
        ))
    }
}

/// Refuses a minion that has come under another's id.
fn minion_key(id: &VmId, keys: &KeyFiles, known: Option<&VmRecord>) -> Result<MinionKey> {
    if keys.rejected.is_some() {
        return Err(banned(id));
    }
    if let Some(known) = known.filter(|known| known.vm.state != VmState::Removed)
        && let KeyStatus::AnotherIsAccepted | KeyStatus::AnotherIsPending =
            keys.status(&known.public_key)
    {
        return Err(id_taken(id));
    }
    if let Some(accepted) = &keys.accepted {
        // The master files a key as denied if it comes under an id that has another.
        if keys
            .denied
            .as_ref()
            .is_some_and(|denied| denied.trim() != accepted.trim())
        {
            return Err(id_taken(id));
        }
        return Ok(MinionKey::AlreadyAccepted);
    }
    // The master may be in the middle of writing the pending key.
    let Some(text) = keys
        .pending
        .as_deref()
        .filter(|text| text.contains("-----END"))
    else {
        return Ok(MinionKey::NotYetSent);
    };
    parse_key(text).map(MinionKey::Pending).ok_or_else(|| {
        Refusal::new(
            Code::InvalidPublicKey,
            format_args!(
                "the pending key of {id} is not an RSA key of 2048 to 8192 bits in Salt's own form"
            ),
            "let the minion make a new key",
        )
    })
}
