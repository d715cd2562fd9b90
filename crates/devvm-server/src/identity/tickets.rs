//! Tickets. Each lets one machine's guest enrol as its developer, who never hands the guest a
//! login.

use devvm_protocol::{Code, Digest, Pass, VmId};
use jiff::SignedDuration;

use super::access::Access;
use super::proofs::{Admission, Owner};
use crate::clock::minute;
use crate::model::{Actor, Refusal, Result};
use crate::store::{Reader, TicketRecord, Writer};

const LIFE: SignedDuration = SignedDuration::from_mins(10);
const NEW_TICKET: &str = "run `vagrant up` or `devvm up` again, which gets a new ticket";

impl Access {
    pub async fn ticket_holder(&self, caller: &Actor, pass: &Pass) -> Result<Admission> {
        let mut reader = self.store.read().await?;
        let (ticket, owner) = self
            .valid_ticket(&mut reader, caller, pass.digest())
            .await?;
        Ok(Admission::Ticket(ticket, owner))
    }

    pub(crate) async fn add_ticket(
        &self,
        writer: &mut Writer,
        owner: &Owner,
        machine: Digest,
    ) -> Result<Pass> {
        let pass = Pass::generate();
        let now = self.clock.now();
        let ticket = TicketRecord {
            digest: pass.digest(),
            machine,
            login_id: owner.login.id.clone(),
            expires_at: now + LIFE,
            spent_by: None,
        };
        writer.insert_ticket(&ticket).await?;
        Ok(pass)
    }

    /// The ticket is read again under the write lock, so that of two guests only one gets it. The
    /// same VM may spend it again, as a retry does.
    pub(crate) async fn spend_ticket(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        ticket: &TicketRecord,
        id: &VmId,
    ) -> Result<()> {
        let (ticket, _) = self.valid_ticket(writer, actor, ticket.digest).await?;
        if let Some(other) = ticket.spent_by.filter(|other| other != id) {
            return Err(Refusal::new(
                Code::TicketSpent,
                format_args!("the ticket is spent: it already enrolled {other}"),
                "a ticket serves one guest; run `vagrant up` or `devvm up` for this one",
            ));
        }
        Ok(writer.spend_ticket(ticket.digest, id).await?)
    }

    /// A ticket that has not expired or become void. It may be spent.
    async fn valid_ticket(
        &self,
        reader: &mut Reader,
        caller: &Actor,
        pass: Digest,
    ) -> Result<(TicketRecord, Owner)> {
        let Some(ticket) = reader.ticket(pass).await? else {
            let detail = "this server does not know that ticket: it expired long ago, or is another server's";
            return Err(Refusal::new(Code::UnknownTicket, detail, NEW_TICKET));
        };
        let login = reader.existing_login(&ticket.login_id).await?;
        let actor = caller.known_as(&login);
        if ticket.expires_at <= self.clock.now() {
            let detail = format!("the ticket expired on {}", minute(ticket.expires_at));
            return Err(Refusal::new(Code::TicketExpired, detail, NEW_TICKET).of(&actor));
        }
        let machine = reader.machine(ticket.machine).await?;
        if machine.is_none_or(|machine| machine.destroyed_at.is_some()) {
            let detail = "the ticket is void, because its machine was destroyed";
            return Err(Refusal::new(Code::TicketVoid, detail, NEW_TICKET).of(&actor));
        }
        let owner = self.owner_of(reader, caller, login).await?;
        Ok((ticket, owner))
    }
}
