//! The webhook recipe's two actions, for one exact id and with a true answer.

use devvm_protocol::message::{HookAction, HookAnswer, HookRequest, VmState};
use devvm_protocol::{Code, PublicKey, VmId};
use jiff::SignedDuration;

use super::audit::{self, Subject, Trail};
use super::enrol::{check_master_can_accept, check_no_ban_elsewhere, id_taken};
use super::{Admission, KeyHolder, Refusal, Registry, Result, removal};
use crate::salt::{KeyStatus, Keys, parse_key};
use crate::store::{Cause, KeyRecord, VmRecord, Writer};

const HOLD: SignedDuration = SignedDuration::from_mins(2);
const MOST_HOLDS: usize = 1000;

impl Registry {
    pub async fn hook(&self, HookRequest { id, key, action }: HookRequest) -> Result<HookAnswer> {
        let held = match action {
            HookAction::Register => self.register(self.key_holder(&key).await?, &id, true).await?,
            HookAction::Unregister => {
                self.unregister(&self.key_for_removal(&key).await?, &id).await.map(|()| false)?
            }
        };
        Ok(HookAnswer { success: true, held })
    }

    /// Accepts the keys that have arrived for calls that came too early.
    pub async fn honour_holds(&self) -> Result<()> {
        let holds = self.store.read().await?.holds(self.clock.now()).await?;
        if holds.is_empty() {
            return Ok(());
        }
        let pending = self.on_master(|master| master.pending()).await?;
        for (id, key_id) in holds.iter().filter(|(id, _)| pending.contains(id)) {
            let honour = async {
                let outcome =
                    async { self.register(self.earlier_holder(key_id).await?, id, false).await };
                match outcome.await {
                    Err(refusal)
                        if !matches!(refusal.code, Code::KeyStoreFailed | Code::DatabaseFailed) =>
                    {
                        // Nobody is waiting for the answer any more.
                        self.note_refusal("a held register", &refusal).await;
                        let mut tx = self.store.write().await?;
                        tx.release(id).await?;
                        Ok(tx.commit().await?)
                    }
                    outcome => outcome.map(drop),
                }
            };
            Trail::of("server").follow(honour).await?;
        }
        Ok(())
    }

    /// Returns whether the call is held. One that `is_new` makes a hold, and one that is not uses it.
    async fn register(&self, key: KeyHolder, id: &VmId, is_new: bool) -> Result<bool> {
        self.check_hook(key.key(), id)?;
        self.master().await?;
        let lock = self.lock(id).await?;
        // A removal that is still owed would otherwise pass for an accepted key.
        self.apply_locked(&lock).await?;
        let keys = self.look(id).await?;
        let mut tx = self.store.write().await?;
        if !tx.release(id).await? && !is_new {
            return Ok(false);
        }
        let known = tx.vm(id).await?;
        if let Some(record) = &known
            && record.is_removed_for_good()
        {
            return Err(Refusal {
                hint: "draw a new id".to_owned(),
                ..removal::removed(&record.vm)
            });
        }
        check_no_ban_elsewhere(&mut tx, id).await?;
        let held = match candidate(id, &keys, known.as_ref())? {
            Candidate::AlreadyAccepted => false,
            Candidate::NotYet => self.hold(&mut tx, &key, id).await.map(|()| true)?,
            Candidate::Pending(public) => {
                self.admit(&mut tx, key, id, public, known).await.map(|()| false)?
            }
        };
        tx.commit().await?;
        if !held
            && self.apply_locked(&lock).await?.is_some_and(|vm| vm.state == VmState::Lapsed)
            && keys.accepted.is_none()
        {
            return Err(id_taken(id));
        }
        Ok(held)
    }

    async fn admit(
        &self,
        tx: &mut Writer,
        key: KeyHolder,
        id: &VmId,
        public: PublicKey,
        known: Option<VmRecord>,
    ) -> Result<()> {
        let again = known.as_ref().is_some_and(|known| {
            known.vm.state != VmState::Removed && known.sponsor.key_id() == Some(&key.key().id)
        });
        self.use_key(tx, &key, !again).await?;
        let group = key.key().group.clone();
        let holder = self.holder(tx, &Admission::Key(key), known.as_ref(), None).await?;
        if known.as_ref().is_none_or(|known| known.vm.state != VmState::Active) {
            self.check_quotas(tx, &group, &holder).await?;
        }
        match known {
            Some(known) => {
                if known.public_key != public {
                    tx.remember_former_key(id, &known.public_key).await?;
                    tx.set_public_key(id, &public).await?;
                }
                self.rejoin(tx, &known, &holder, None, KeyStatus::Absent).await?;
            }
            None => {
                let new = VmRecord::new(id, &group, public, holder, self.clock.now());
                tx.insert_vm(&new).await?;
                tx.owe_to_masters(id).await?;
                self.note(tx, "enrol", Subject::Vm(&new.vm), Some("by the hook")).await?;
            }
        }
        self.start_lease(tx, id).await.map(drop)
    }

    async fn hold(&self, tx: &mut Writer, key: &KeyHolder, id: &VmId) -> Result<()> {
        let now = self.clock.now();
        // What would be refused later is refused now, while the caller can hear it.
        self.check_key(key.key(), true)?;
        self.check_quotas(tx, &key.key().group, &key.as_holder(None)).await?;
        if tx.holds(now).await?.len() >= MOST_HOLDS {
            let detail = format!("{MOST_HOLDS} calls are already waiting for their minion's key");
            return Err(Refusal::new(
                Code::QuotaExceeded,
                detail,
                "start the minion, and call again",
            ));
        }
        Ok(tx.hold(id, &key.key().id, now, now + HOLD).await?)
    }

    async fn unregister(&self, key: &KeyRecord, id: &VmId) -> Result<()> {
        self.check_hook(key, id)?;
        let mut tx = self.store.write().await?;
        let was_held = tx.release(id).await?;
        let is_known = tx.vm(id).await?.is_some();
        tx.commit().await?;
        if !is_known {
            // With no key on the master, the caller has what it asked for.
            if was_held || self.look(id).await?.accepted.is_none() {
                return Ok(());
            }
            let hint = "the operator can adopt it with `devvm-server vm import`".to_owned();
            return Err(Refusal { hint, ..removal::unknown_vm(id) });
        }
        let has_no_agent = |record: &VmRecord| match record.token {
            None if record.vm.group == key.group => Ok(()),
            _ => Err(Refusal::new(
                Code::NotYourVm,
                format_args!("{id} did not come in by this group's hook or by import"),
                "its owner removes it with `vagrant destroy` or `devvm destroy`",
            )),
        };
        self.remove(id, Cause::Unregistered.worded("the hook unregistered it"), has_no_agent)
            .await
            .map(drop)
    }

    fn check_hook(&self, key: &KeyRecord, id: &VmId) -> Result<()> {
        audit::concerns(id);
        let name = &key.group;
        if self.group_of(id, name)?.hook {
            return Ok(());
        }
        let hint = format!("the operator can set `hook = true` in [groups.{name}]");
        Err(Refusal::new(
            Code::HookIsOff,
            format_args!("group {name} does not take the webhook"),
            hint,
        ))
    }
}

enum Candidate {
    AlreadyAccepted,
    Pending(PublicKey),
    NotYet,
}

/// A VM on record keeps its key: whoever else knocks under its id does not get its place.
fn candidate(id: &VmId, keys: &Keys, known: Option<&VmRecord>) -> Result<Candidate> {
    if keys.rejected.is_some() {
        check_master_can_accept(id, KeyStatus::Rejected)?;
    }
    let known = known.filter(|known| known.vm.state != VmState::Removed);
    if let Some(KeyStatus::AnotherIsAccepted | KeyStatus::AnotherIsPending) =
        known.map(|known| keys.status(&known.public_key))
    {
        return Err(id_taken(id));
    }
    // The master denies a minion that comes under an accepted id with another key.
    if keys
        .accepted
        .as_ref()
        .zip(keys.denied.as_ref())
        .is_some_and(|(its, other)| its.trim() != other.trim())
    {
        return Err(id_taken(id));
    }
    // The master may be in the middle of writing the pending key.
    let pending = keys.pending.as_deref().filter(|text| text.contains("-----END"));
    Ok(match (&keys.accepted, pending) {
        (Some(_), _) => Candidate::AlreadyAccepted,
        (None, None) => Candidate::NotYet,
        (None, Some(text)) => Candidate::Pending(parse_key(text).ok_or_else(|| {
            let detail = format!(
                "the pending key of {id} is not an RSA key of 2048 to 8192 bits in Salt's own form"
            );
            Refusal::new(Code::InvalidPublicKey, detail, "let the minion make a new key")
        })?),
    })
}
