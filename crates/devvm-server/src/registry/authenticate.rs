//! Turns a credential into the proof value that the registry's other methods demand.

use devvm_protocol::{
    Code, Digest, GroupName, KeyId, Label, LoginToken, Pass, ServiceKey, VmToken,
};

use super::{Refusal, Registry, Result, audit};
use crate::clock::minute;
use crate::store::{
    KeyLife, KeyRecord, LoginRecord, Ownership, Reader, Sponsor, TicketRecord, VmRecord, Writer,
};

const NEW_KEY: &str = "ask the server's operator for a current service key, and use that";
const LOG_IN: &str = "run `devvm login`; your VMs will still be yours";
const NEW_TICKET: &str = "run `vagrant up` or `devvm up` again, which gets a new ticket";

/// Someone who showed a service key that is in force.
pub struct KeyHolder(KeyRecord);

/// A developer who showed a login that is in force.
pub struct Owner(LoginRecord);

/// A guest that showed its VM token. The VM may be in any state.
pub struct EnrolledVm(VmRecord);

/// The right to enrol.
pub enum Admission {
    Key(KeyHolder),
    Login(Owner),
    Ticket(TicketRecord, Owner),
}

impl KeyHolder {
    pub fn key(&self) -> &KeyRecord {
        &self.0
    }

    /// For a VM that belongs to no login.
    pub(super) fn as_holder(&self, name: Option<Label>) -> Ownership {
        let unnamed = || format!("key {}", self.0.id).parse().expect("a key's id is hex");
        Ownership { sponsor: Sponsor::Key(self.0.id.clone()), owner: name.unwrap_or_else(unnamed) }
    }
}

impl Owner {
    pub fn login(&self) -> &LoginRecord {
        &self.0
    }

    pub(super) fn check_owns(&self, record: &VmRecord) -> Result<()> {
        if record.sponsor.login_id() == Some(&self.0.id) {
            return Ok(());
        }
        Err(Refusal::new(
            Code::NotYourVm,
            format_args!("{} is someone else's VM", record.vm.id),
            "`devvm list` shows yours; its owner or the server's operator can remove this one",
        ))
    }
}

impl EnrolledVm {
    pub fn record(&self) -> &VmRecord {
        &self.0
    }
}

impl Admission {
    pub fn group(&self) -> &GroupName {
        match self {
            Self::Key(holder) => &holder.0.group,
            Self::Login(owner) | Self::Ticket(_, owner) => &owner.0.group,
        }
    }
}

impl Registry {
    pub async fn key_holder(&self, key: &ServiceKey) -> Result<KeyHolder> {
        let record = self.known_key(key).await?;
        self.check_key(&record, false).map(|()| KeyHolder(record))
    }

    /// A key that admits nobody new may still take its VMs away, unless it was revoked.
    pub(super) async fn key_for_removal(&self, key: &ServiceKey) -> Result<KeyRecord> {
        let record = self.known_key(key).await?;
        if record.revoked_at.is_some() {
            self.check_key(&record, false)?;
        }
        Ok(record)
    }

    async fn known_key(&self, key: &ServiceKey) -> Result<KeyRecord> {
        let Some(record) = self.store.read().await?.key_by_digest(key.digest()).await? else {
            return Err(if key.server().is_none_or(|maker| maker == self.server_id) {
                Refusal::new(
                    Code::UnknownKey,
                    "this server does not know that service key",
                    NEW_KEY,
                )
            } else {
                let detail = "that service key was made by another devvm server";
                Refusal::new(
                    Code::AnotherServersKey,
                    detail,
                    "check the address, or use this server's key",
                )
            });
        };
        audit::called_by_key(&record);
        Ok(record)
    }

    /// The holder of a key that was shown earlier, if it is still in force.
    pub(super) async fn earlier_holder(&self, key_id: &KeyId) -> Result<KeyHolder> {
        let record = self
            .store
            .read()
            .await?
            .key(key_id)
            .await?
            .ok_or(crate::store::Error::Missing("service key"))?;
        audit::called_by_key(&record);
        self.check_key(&record, false).map(|()| KeyHolder(record))
    }

    /// Checks the key again where it is used, so that nothing slips past a revocation or the number
    /// of uses. The retry of a join does not count, so that a key's last use can lose its answer.
    pub(super) async fn use_key(
        &self,
        tx: &mut Writer,
        holder: &KeyHolder,
        counts: bool,
    ) -> Result<()> {
        self.check_key(tx.key(&holder.0.id).await?.as_ref().unwrap_or(&holder.0), counts)?;
        if counts && holder.0.uses_left.is_some() {
            tx.count_use(&holder.0.id).await?;
        }
        Ok(())
    }

    pub(super) fn check_key(&self, key: &KeyRecord, needs_a_use: bool) -> Result<()> {
        let (code, how) = match key.life(self.clock.now()) {
            KeyLife::Revoked(at) => (Code::KeyRevoked, format!("was revoked on {}", minute(at))),
            KeyLife::Retired(at) => (Code::KeyRetired, format!("was retired on {}", minute(at))),
            KeyLife::Expired(at) => (Code::KeyExpired, format!("expired on {}", minute(at))),
            KeyLife::UsedUp if needs_a_use => (Code::KeyUsedUp, "has no uses left".to_owned()),
            KeyLife::UsedUp | KeyLife::Active => return Ok(()),
        };
        let KeyRecord { id, group, .. } = key;
        Err(Refusal::new(
            code,
            format_args!("the service key {id} of group {group} {how}"),
            NEW_KEY,
        ))
    }

    pub async fn owner(&self, token: &LoginToken) -> Result<Owner> {
        let mut tx = self.store.read().await?;
        let login = tx.login_by_digest(token.digest()).await?;
        login.iter().for_each(audit::called_by_login);
        self.in_force(&mut tx, login).await
    }

    pub async fn enrolled_vm(&self, token: &VmToken) -> Result<EnrolledVm> {
        let record = self.store.read().await?.vm_by_token(token.digest()).await?;
        record.inspect(|record| audit::called_by_vm(&record.vm)).map(EnrolledVm).ok_or_else(|| {
            let hint = "run `vagrant up` or `devvm-agent join` to enrol it";
            Refusal::new(Code::UnknownVmToken, "this server has no record of this VM", hint)
        })
    }

    pub async fn ticket_holder(&self, pass: &Pass) -> Result<Admission> {
        let (ticket, owner) =
            self.live_ticket(&mut self.store.read().await?, pass.digest()).await?;
        Ok(Admission::Ticket(ticket, owner))
    }

    /// A ticket that has not expired or become void. It may be spent.
    pub(super) async fn live_ticket(
        &self,
        tx: &mut Reader,
        pass: Digest,
    ) -> Result<(TicketRecord, Owner)> {
        let Some(ticket) = tx.ticket(pass).await? else {
            let detail = "this server does not know that ticket: it expired long ago, or is another server's";
            return Err(Refusal::new(Code::UnknownTicket, detail, NEW_TICKET));
        };
        let login = tx.login(&ticket.login_id).await?;
        login.iter().for_each(audit::called_by_login);
        if ticket.expires_at <= self.clock.now() {
            let detail = format!("the ticket expired on {}", minute(ticket.expires_at));
            return Err(Refusal::new(Code::TicketExpired, detail, NEW_TICKET));
        }
        if tx.machine(ticket.machine).await?.is_none_or(|machine| machine.destroyed_at.is_some()) {
            let detail = "the ticket is void, because its machine was destroyed";
            return Err(Refusal::new(Code::TicketVoid, detail, NEW_TICKET));
        }
        Ok((ticket, self.in_force(tx, login).await?))
    }

    pub(super) async fn in_force(
        &self,
        tx: &mut Reader,
        login: Option<LoginRecord>,
    ) -> Result<Owner> {
        let Some(login) = login else {
            return Err(Refusal::new(
                Code::UnknownLogin,
                "this server does not know your login",
                LOG_IN,
            ));
        };
        self.check_not_revoked(tx, &login).await?;
        match login.logged_out_at {
            Some(at) => {
                let detail = format!("the login was ended by `devvm logout` on {}", minute(at));
                Err(Refusal::new(Code::LoginEnded, detail, LOG_IN))
            }
            None => Ok(Owner(login)),
        }
    }

    pub(super) async fn check_not_revoked(
        &self,
        tx: &mut Reader,
        login: &LoginRecord,
    ) -> Result<()> {
        let LoginRecord { owner, group, .. } = login;
        if self.is_unmapped(login) {
            return Err(Refusal::new(
                Code::LoginRevoked,
                format_args!(
                    "the login of {owner} has ended: group {group} no longer lists that identity"
                ),
                "ask the server's operator, or log in as another identity",
            ));
        }
        let Some(at) = login.revoked_at else { return Ok(()) };
        let key = match login.origin.key_id() {
            Some(id) => tx.key(id).await?,
            None => None,
        };
        let what = if key.is_some_and(|key| key.revoked_at == Some(at)) {
            "its service key"
        } else {
            "it"
        };
        Err(Refusal::new(
            Code::LoginRevoked,
            format_args!(
                "the login of {owner} to group {group} has ended: {what} was revoked on {}",
                minute(at)
            ),
            "ask the server's operator for a current service key, then run `devvm login`",
        ))
    }
}
