//! Tickets. Each lets one machine's guest enrol as its developer, who never hands the guest a
//! login.

use std::sync::Arc;

use devvm_local::terminal::minute;
use devvm_protocol::{Code, Digest, Pass, VmId};
use jiff::SignedDuration;

use super::logins::Logins;
use super::proofs::{Admission, Developer};
use crate::clock::Clock;
use crate::model::{Actor, Refusal, Result};
use crate::store::{Reader, Store, TicketRecord, Writer};

const LIFE: SignedDuration = SignedDuration::from_mins(10);
const NEW_TICKET: &str = "run `vagrant up` or `devvm up` again, which gets a new ticket";

#[derive(Clone)]
pub struct Tickets {
    pub(super) store: Arc<Store>,
    pub(super) clock: Clock,
    pub(super) logins: Logins,
}

impl Tickets {
    pub async fn authenticate(&self, caller: &Actor, pass: &Pass) -> Result<Admission> {
        let mut reader = self.store.read().await?;
        let (ticket, developer) = self
            .valid_ticket(&mut reader, caller, pass.digest())
            .await?;
        Ok(Admission::Ticket(ticket, developer))
    }

    pub(crate) async fn issue(
        &self,
        writer: &mut Writer,
        developer: &Developer,
        machine: Digest,
    ) -> Result<Pass> {
        let pass = Pass::generate();
        let now = self.clock.now();
        let ticket = TicketRecord {
            digest: pass.digest(),
            machine,
            login_id: developer.login.id.clone(),
            expires_at: now + LIFE,
            spent_by: None,
        };
        writer.insert_ticket(&ticket).await?;
        Ok(pass)
    }

    /// The ticket is read again under the write lock, so that of two guests only one gets it. The
    /// same VM may spend it again, as a retry does.
    pub(crate) async fn spend(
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
    ) -> Result<(TicketRecord, Developer)> {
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
        let developer = self.logins.developer_of(reader, caller, login).await?;
        Ok((ticket, developer))
    }
}
