//! The operator's steps. Taking one that has just been taken changes nothing.

use devvm_protocol::Code;
use serde::Serialize;

use super::announcement::CaRotation;
use super::catch_up::HANDOVER;
use super::refresh_tokens;
use crate::audit::{Action, AuditEntry};
use crate::ca::authorities::Authorities;
use crate::ca::sealing::Sealer;
use crate::model::{Operator, Refusal, Result};
use crate::store::{AuthorityRecord, Reader, Writer};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// There is one CA.
    Settled,
    /// The old CA signs, and clients learn the next one's pin.
    Prepared,
    /// The next CA signs, and the old one's pin still works.
    Switched,
}

impl Stage {
    pub fn of(record: &AuthorityRecord) -> Self {
        match (record.next_pin, record.is_switched) {
            (None, _) => Self::Settled,
            (Some(_), false) => Self::Prepared,
            (Some(_), true) => Self::Switched,
        }
    }
}

impl CaRotation {
    pub async fn state(&self) -> Result<AuthorityRecord> {
        self.state_in(&mut self.store.read().await?).await
    }

    pub async fn prepare(&self, operator: &Operator) -> devvm_local::Result<()> {
        let authorities = self.authorities.get();
        let own = &authorities.signing;
        let next = own.successor()?;
        let handover = Sealer::new(own.secret()).seal(HANDOVER, &next.to_text());

        let (writer, mut record) = self.begin().await?;
        if Stage::of(&record) != Stage::Settled {
            return Ok(());
        }
        if record.pin != own.pin() {
            return Err(refuse("the CA has just been replaced", "run this again").into());
        }
        record.next_pin = Some(next.pin());
        record.handover = Some(handover);
        self.commit(writer, operator, Action::PrepareCa, &record)
            .await
    }

    pub async fn switch(&self, operator: &Operator) -> devvm_local::Result<()> {
        let (writer, mut record) = self.begin().await?;
        match Stage::of(&record) {
            Stage::Settled => Err(no_next_ca().into()),
            Stage::Switched => Ok(()),
            Stage::Prepared => {
                record.is_switched = true;
                record.was_switched = true;
                self.commit(writer, operator, Action::SwitchCa, &record)
                    .await
            }
        }
    }

    pub async fn finish(&self, operator: &Operator) -> devvm_local::Result<()> {
        self.end(operator, Stage::Switched, Action::FinishCa).await
    }

    /// Takes back `switch`, or else `prepare`.
    pub async fn undo(&self, operator: &Operator) -> devvm_local::Result<()> {
        let (writer, mut record) = self.begin().await?;
        match Stage::of(&record) {
            Stage::Settled => {
                let hint = "a replacement that is finished cannot be taken back";
                Err(refuse("no CA is being replaced", hint).into())
            }
            Stage::Switched => {
                record.is_switched = false;
                self.commit(writer, operator, Action::UndoCa, &record).await
            }
            Stage::Prepared => {
                drop(writer);
                self.end(operator, Stage::Prepared, Action::UndoCa).await
            }
        }
    }

    /// Keeps the CA that signs at this `stage`, and forgets the other.
    async fn end(
        &self,
        operator: &Operator,
        stage: Stage,
        action: Action,
    ) -> devvm_local::Result<()> {
        let authorities = self.authorities.get();
        let mut writer = refresh_tokens::seal_anew(&self.store, &authorities).await?;
        let record = self.state_in(&mut writer).await?;
        if Stage::of(&record) != stage || record.pins() != authorities.pins() {
            let hint = "`devvm-server ca status` shows how things stand";
            return Err(refuse("another command has just changed the CAs", hint).into());
        }
        let mut settled = AuthorityRecord::settled(authorities.signing.pin());
        if stage == Stage::Switched {
            settled.handover = record.handover;
        }
        self.forget_other_ca(&mut writer, operator, &authorities)
            .await?;
        self.commit(writer, operator, action, &settled).await
    }

    /// No client could use a key that carries its pin any more.
    async fn forget_other_ca(
        &self,
        writer: &mut Writer,
        operator: &Operator,
        authorities: &Authorities,
    ) -> Result<()> {
        let now = self.clock.now();
        let other = authorities
            .vouching
            .as_ref()
            .expect("a CA is being replaced");
        for (id, _) in writer.keys_with_pin(Some(other.pin())).await? {
            let key = writer.existing_key(&id).await?;
            writer.retire_key(&id, now).await?;
            let entry = AuditEntry::of_key(Action::RetireKey, &key);
            entry.record(writer, operator.actor(), now).await?;
        }
        Ok(writer.forget_readiness().await?)
    }

    async fn begin(&self) -> Result<(Writer, AuthorityRecord)> {
        let mut writer = self.store.write().await?;
        let record = self.state_in(&mut writer).await?;
        Ok((writer, record))
    }

    async fn state_in(&self, reader: &mut Reader) -> Result<AuthorityRecord> {
        let never_replaced = || AuthorityRecord::settled(self.authorities.get().signing.pin());
        Ok(reader.authority().await?.unwrap_or_else(never_replaced))
    }

    async fn commit(
        &self,
        mut writer: Writer,
        operator: &Operator,
        action: Action,
        record: &AuthorityRecord,
    ) -> devvm_local::Result<()> {
        let store = async {
            writer.save_authority(record).await?;
            let entry = AuditEntry::new(action).detail(format_args!("pin {}", record.newest_pin()));
            entry
                .record(&mut writer, operator.actor(), self.clock.now())
                .await?;
            Result::<()>::Ok(writer.commit().await?)
        };
        store.await?;
        self.catch_up().await
    }
}

fn no_next_ca() -> Refusal {
    refuse("there is no next CA", "run `devvm-server ca prepare` first")
}

fn refuse(why: &str, hint: &str) -> Refusal {
    Refusal::new(Code::InvalidRequest, why, hint)
}
