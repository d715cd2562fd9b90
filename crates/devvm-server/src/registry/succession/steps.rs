//! The operator's steps. Taking one that has just been taken changes nothing.

use devvm_protocol::Code;
use serde::Serialize;

use super::catch_up::HANDOVER;
use super::{Succession, refresh_tokens};
use crate::registry::access::{Operator, Proof};
use crate::registry::audit::{Action, Entry};
use crate::registry::sealing::Sealer;
use crate::registry::{Refusal, Result};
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
        match (record.next_pin, record.switched_at) {
            (None, _) => Self::Settled,
            (Some(_), None) => Self::Prepared,
            (Some(_), Some(_)) => Self::Switched,
        }
    }
}

impl Succession {
    pub async fn state(&self) -> Result<AuthorityRecord> {
        self.state_in(&mut self.store.read().await?).await
    }

    pub async fn prepare(&self, operator: &Operator) -> devvm_local::Result<()> {
        let authorities = self.policy.authorities();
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
                record.switched_at = Some(self.clock.now());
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
                record.switched_at = None;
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
        let authorities = self.policy.authorities();
        let mut writer = refresh_tokens::seal_anew(&self.store, &authorities).await?;
        let mut record = self.state_in(&mut writer).await?;
        if Stage::of(&record) != stage || record.pins() != authorities.pins() {
            let hint = "`devvm-server ca status` shows how things stand";
            return Err(refuse("another command has just changed the CAs", hint).into());
        }
        if stage == Stage::Prepared {
            record.handover = None;
        }
        record.pin = authorities.signing.pin();
        record.next_pin = None;
        record.switched_at = None;
        writer.forget_readiness().await.map_err(Refusal::from)?;
        self.commit(writer, operator, action, &record).await
    }

    async fn begin(&self) -> Result<(Writer, AuthorityRecord)> {
        let mut writer = self.store.write().await?;
        let record = self.state_in(&mut writer).await?;
        Ok((writer, record))
    }

    async fn state_in(&self, reader: &mut Reader) -> Result<AuthorityRecord> {
        let never_replaced = || AuthorityRecord {
            pin: self.policy.authorities().signing.pin(),
            next_pin: None,
            switched_at: None,
            handover: None,
        };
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
            let entry = Entry::new(action).detail(format_args!("pin {}", record.newest_pin()));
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
