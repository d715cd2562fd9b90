//! Machines and their tickets. Whoever shows a machine's token, from its group, owns its VM.

use devvm_protocol::message::{TicketGrant, TicketRequest, Vm, VmState};
use devvm_protocol::{Code, MachineToken, Pass};
use jiff::SignedDuration;

use super::audit::Subject;
use super::{Owner, Refusal, Registry, Result};
use crate::store::{MachineRecord, Ownership, Sponsor, TicketRecord, Writer};

const TICKET_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// So long an expired ticket is told from an unknown one.
const TICKET_MEMORY: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Registry {
    pub async fn issue_ticket(&self, owner: &Owner, request: TicketRequest) -> Result<TicketGrant> {
        let login = owner.login();
        let prefix = self.group(&login.group)?.prefix;
        let (id, now) = (request.machine_token.digest(), self.clock.now());

        let mut tx = self.store.write().await?;
        match tx.machine(id).await? {
            Some(known) if known.group != login.group => {
                let detail =
                    format!("that machine is in group {}, not {}", known.group, login.group);
                return Err(Refusal::new(
                    Code::WrongGroup,
                    detail,
                    "log in to the machine's group",
                ));
            }
            Some(MachineRecord { destroyed_at: Some(_), .. }) => {
                let hint = "run `devvm up` again, which draws a new token";
                return Err(Refusal::new(
                    Code::MachineDestroyed,
                    "that machine was destroyed",
                    hint,
                ));
            }
            _ => {}
        }
        let TicketRequest { project, name, .. } = request;
        let group = login.group.clone();
        tx.save_machine(&MachineRecord { id, group, project, name, destroyed_at: None }).await?;
        let vm = self.take_over(&mut tx, owner, &request.machine_token).await?;

        let pass = Pass::draw();
        tx.forget_tickets(now - TICKET_MEMORY).await?;
        tx.insert_ticket(&TicketRecord {
            digest: pass.digest(),
            machine: id,
            login_id: login.id.clone(),
            expires_at: now + TICKET_LIFE,
            spent_by: None,
        })
        .await?;
        tx.commit().await?;
        let active = vm.as_ref().is_some_and(|vm| vm.state == VmState::Active);
        Ok(TicketGrant { pass, prefix, vm: vm.map(|vm| vm.id), active })
    }

    /// Tokens that are unknown, or of another group, are passed over.
    pub async fn claim(&self, owner: &Owner, machines: &[MachineToken]) -> Result<()> {
        let mut tx = self.store.write().await?;
        for machine in machines {
            self.take_over(&mut tx, owner, machine).await?;
        }
        Ok(tx.commit().await?)
    }

    async fn take_over(
        &self,
        tx: &mut Writer,
        owner: &Owner,
        machine: &MachineToken,
    ) -> Result<Option<Vm>> {
        let login = owner.login();
        let found = tx.vm_of_machine(machine.digest()).await?;
        let Some(record) = found.filter(|record| record.vm.group == login.group) else {
            return Ok(None);
        };
        if record.sponsor.login_id() != Some(&login.id) {
            tx.set_ownership(&record.vm.id, &owner.as_holder()).await?;
            let from = format!("from {}", record.vm.owner);
            let vm = Vm { owner: login.owner.clone(), ..record.vm.clone() };
            self.note(tx, "take_over", Subject::Vm(&vm), Some(&from)).await?;
        }
        Ok(Some(record.vm))
    }
}

impl Owner {
    pub(super) fn as_holder(&self) -> Ownership {
        let login = self.login();
        Ownership { sponsor: Sponsor::Login(login.id.clone()), owner: login.owner.clone() }
    }
}
