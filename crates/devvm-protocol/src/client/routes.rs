//! One method for each `/v1` route.

use reqwest::Method;

use super::{Client, Error, Fault, Repeat};
use crate::message::{
    AgentInfo, ClaimRequest, Done, EnrolRequest, Enrolment, LoginGrant, LoginRequest, Master,
    Membership, Removal, TicketGrant, TicketRequest, Vm, VmList,
};
use crate::{Arch, Digest, Kind, LoginToken, MachineToken, ServiceKey, Token, VmId, VmToken};

const AGENT_LIMIT: usize = 128 << 20;
/// This many tokens fit into a request's body.
const CLAIMS_PER_REQUEST: usize = 150;

/// A credential that goes into the `Authorization` header.
pub trait Bearer {
    fn secret(&self) -> &str;
}

impl Bearer for ServiceKey {
    fn secret(&self) -> &str {
        self.expose()
    }
}

impl<K: Kind> Bearer for Token<K> {
    fn secret(&self) -> &str {
        self.expose()
    }
}

impl Client {
    /// Whether the server could enrol a VM now. It takes no credential.
    pub fn health(&self) -> Result<(), Error> {
        let request = self.http.get(format!("{}/healthz", self.server));
        self.bytes(request, Repeat::Safe, super::JSON_LIMIT).map(drop)
    }

    /// Checks a service key or a login, and tells its group.
    pub fn membership(&self, bearer: &impl Bearer) -> Result<Membership, Error> {
        self.json(self.request(Method::GET, "group", bearer), Repeat::Safe)
    }

    pub fn log_in(&self, key: &ServiceKey, body: &LoginRequest) -> Result<LoginGrant, Error> {
        self.json(self.request(Method::POST, "logins", key).json(body), Repeat::OnlyIfUnsent)
    }

    pub fn log_out(&self, login: &LoginToken) -> Result<Done, Error> {
        self.json(self.request(Method::DELETE, "login", login), Repeat::Safe)
    }

    pub fn ticket(&self, login: &LoginToken, body: &TicketRequest) -> Result<TicketGrant, Error> {
        self.json(self.request(Method::POST, "tickets", login).json(body), Repeat::Safe)
    }

    pub fn claim(&self, login: &LoginToken, machines: &[MachineToken]) -> Result<(), Error> {
        machines.chunks(CLAIMS_PER_REQUEST).try_for_each(|chunk| {
            let body = ClaimRequest { machine_tokens: chunk.to_vec() };
            let request = self.request(Method::POST, "machines/claim", login).json(&body);
            self.json(request, Repeat::Safe).map(|Done {}| ())
        })
    }

    pub fn destroy_machine(&self, machine: &MachineToken) -> Result<Removal, Error> {
        self.json(self.request(Method::DELETE, "machine", machine), Repeat::Safe)
    }

    /// Registers a key, on a ticket's pass or a service key.
    pub fn enrol(&self, bearer: &impl Bearer, body: &EnrolRequest) -> Result<Enrolment, Error> {
        self.json(self.request(Method::POST, "vms", bearer).json(body), Repeat::Safe)
    }

    pub fn vms(&self, login: &LoginToken) -> Result<Vec<Vm>, Error> {
        let list: VmList = self.json(self.request(Method::GET, "vms", login), Repeat::Safe)?;
        Ok(list.vms)
    }

    pub fn vm(&self, login: &LoginToken, id: &VmId) -> Result<Enrolment, Error> {
        self.json(self.request(Method::GET, &format!("vms/{id}"), login), Repeat::Safe)
    }

    pub fn master(&self, login: &LoginToken) -> Result<Master, Error> {
        self.json(self.request(Method::GET, "master", login), Repeat::Safe)
    }

    pub fn remove_vm(&self, login: &LoginToken, id: &VmId) -> Result<Removal, Error> {
        self.json(self.request(Method::DELETE, &format!("vms/{id}"), login), Repeat::Safe)
    }

    pub fn enrolment(&self, vm: &VmToken) -> Result<Enrolment, Error> {
        self.json(self.request(Method::GET, "vm", vm), Repeat::Safe)
    }

    pub fn renew(&self, vm: &VmToken) -> Result<Enrolment, Error> {
        self.json(self.request(Method::POST, "vm/renew", vm), Repeat::Safe)
    }

    pub fn leave(&self, vm: &VmToken) -> Result<Removal, Error> {
        self.json(self.request(Method::DELETE, "vm", vm), Repeat::Safe)
    }

    pub fn agent_info(&self, login: &LoginToken, arch: &Arch) -> Result<AgentInfo, Error> {
        self.json(self.request(Method::GET, &format!("agents/{arch}"), login), Repeat::Safe)
    }

    /// Downloads the agent that `info` describes.
    pub fn agent(
        &self,
        login: &LoginToken,
        arch: &Arch,
        info: &AgentInfo,
    ) -> Result<Vec<u8>, Error> {
        let request = self.request(Method::GET, &format!("agents/{arch}/binary"), login);
        let binary = self.bytes(request, Repeat::Safe, AGENT_LIMIT)?;
        if Digest::of(&binary) != info.sha256 {
            let why = "the agent that it sent does not have the digest that it announced";
            return Err(Error::new(&self.server, Fault::Garbled(why.to_owned())));
        }
        Ok(binary)
    }
}
