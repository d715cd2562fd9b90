//! One method for each `/v1` route.

use devvm_protocol::causes::CauseList;
use devvm_protocol::health::{VmDetails, VmList};
use devvm_protocol::message::{
    AgentInfo, AwsChallenge, AwsIdentity, AwsProof, ClaimRequest, Done, EnrolRequest, Enrolment,
    KeyLoginGrant, LoginGrant, LoginRequest, Master, Membership, PageLink, Removal, SaltInstaller,
    TicketGrant, TicketRequest,
};
use devvm_protocol::people::{InheritRequest, MembershipDetails, TakeAlongRequest};
use devvm_protocol::report::Report;
use devvm_protocol::sso::{
    BrowserFlow, DeviceFlow, FlowRequest, IdTokenLogin, SsoLoginRequest, SsoLoginResponse,
};
use devvm_protocol::{
    Arch, Digest, GroupName, IdToken, Kind, Label, LoginToken, MachineToken, ServiceKey, Token,
    VmId, VmToken,
};
use reqwest::Method;

use super::client::Repeat;
use super::connection::Call;
use super::{Client, Error, Fault};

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
    /// Whether the server could enrol a VM now. The route takes no credential.
    pub fn health(&self) -> Result<(), Error> {
        self.bytes(Call::new(Method::GET, "/healthz"), Repeat::Safe)
            .map(drop)
    }

    /// Checks a service key or a login, and tells its group.
    pub fn membership(&self, bearer: &impl Bearer) -> Result<Membership, Error> {
        self.json(v1(Method::GET, "group", bearer), Repeat::Safe)
    }

    /// `membership`, for one of the groups that a service key may have.
    pub fn membership_in(
        &self,
        key: &ServiceKey,
        group: Option<&GroupName>,
    ) -> Result<Membership, Error> {
        let path = group.map_or("group".to_owned(), |name| format!("group?group={name}"));
        self.json(v1(Method::GET, &path, key), Repeat::Safe)
    }

    /// `membership`, with who the server takes the login for.
    pub fn membership_details(&self, login: &LoginToken) -> Result<MembershipDetails, Error> {
        self.json(v1(Method::GET, "group", login), Repeat::Safe)
    }

    pub fn log_in(&self, key: &ServiceKey, body: &LoginRequest) -> Result<KeyLoginGrant, Error> {
        self.json(
            v1(Method::POST, "logins", key).json(body),
            Repeat::OnlyIfUnsent,
        )
    }

    pub fn aws_challenge(&self) -> Result<AwsChallenge, Error> {
        self.json(Call::new(Method::POST, "/v1/aws/challenges"), Repeat::Safe)
    }

    /// Who the server takes the signer for, and which groups list it. Nobody is logged in.
    pub fn aws_identity(&self, proof: &AwsProof) -> Result<AwsIdentity, Error> {
        self.json(
            Call::new(Method::POST, "/v1/aws/identity").json(proof),
            Repeat::OnlyIfUnsent,
        )
    }

    pub fn aws_log_in(&self, proof: &AwsProof) -> Result<LoginGrant, Error> {
        self.json(
            Call::new(Method::POST, "/v1/aws/logins").json(proof),
            Repeat::OnlyIfUnsent,
        )
    }

    pub fn start_browser_flow(&self, body: &FlowRequest) -> Result<BrowserFlow, Error> {
        self.json(
            Call::new(Method::POST, "/v1/sso/browser-flows").json(body),
            Repeat::Safe,
        )
    }

    pub fn start_device_flow(&self, body: &FlowRequest) -> Result<DeviceFlow, Error> {
        self.json(
            Call::new(Method::POST, "/v1/sso/device-flows").json(body),
            Repeat::Safe,
        )
    }

    pub fn end_flow(&self, body: &SsoLoginRequest) -> Result<SsoLoginResponse, Error> {
        self.json(
            Call::new(Method::POST, "/v1/sso/logins").json(body),
            Repeat::OnlyIfUnsent,
        )
    }

    pub fn log_in_by_id_token(
        &self,
        token: &IdToken,
        group: Option<&GroupName>,
        computer: Option<&Label>,
    ) -> Result<LoginGrant, Error> {
        let body = IdTokenLogin {
            id_token: token.clone(),
            group: group.cloned(),
            computer: computer.cloned(),
        };
        self.json(
            Call::new(Method::POST, "/v1/id-tokens/logins").json(&body),
            Repeat::OnlyIfUnsent,
        )
    }

    pub fn page_link(&self, login: &LoginToken) -> Result<PageLink, Error> {
        self.json(v1(Method::POST, "page-links", login), Repeat::Safe)
    }

    pub fn log_out(&self, login: &LoginToken) -> Result<Done, Error> {
        self.json(v1(Method::DELETE, "login", login), Repeat::Safe)
    }

    pub fn ticket(&self, login: &LoginToken, body: &TicketRequest) -> Result<TicketGrant, Error> {
        self.json(v1(Method::POST, "tickets", login).json(body), Repeat::Safe)
    }

    pub fn claim(&self, login: &LoginToken, machines: &[MachineToken]) -> Result<(), Error> {
        machines.chunks(CLAIMS_PER_REQUEST).try_for_each(|chunk| {
            let body = ClaimRequest {
                machine_tokens: chunk.to_vec(),
            };
            let request = v1(Method::POST, "machines/claim", login).json(&body);
            self.json(request, Repeat::Safe).map(|Done {}| ())
        })
    }

    /// If `login` is a person's, it takes over the VMs of `earlier`, which must be in force.
    pub fn take_along(&self, login: &LoginToken, earlier: &LoginToken) -> Result<Done, Error> {
        let body = TakeAlongRequest {
            earlier_login: earlier.clone(),
        };
        let request = v1(Method::POST, "login/take-along", login).json(&body);
        self.json(request, Repeat::Safe)
    }

    pub fn destroy_machine(&self, machine: &MachineToken) -> Result<Removal, Error> {
        self.json(v1(Method::DELETE, "machine", machine), Repeat::Safe)
    }

    /// Registers a key, on a ticket's pass, a service key or a login.
    pub fn enrol(&self, bearer: &impl Bearer, body: &EnrolRequest) -> Result<Enrolment, Error> {
        self.json(v1(Method::POST, "vms", bearer).json(body), Repeat::Safe)
    }

    pub fn inherit(&self, login: &LoginToken, ended_login: Digest) -> Result<Done, Error> {
        let request = InheritRequest { ended_login };
        self.json(
            v1(Method::POST, "login/inherit", login).json(&request),
            Repeat::Safe,
        )
    }

    /// The login's own VMs.
    pub fn vms(&self, login: &LoginToken) -> Result<VmList, Error> {
        self.json(v1(Method::GET, "vms", login), Repeat::Safe)
    }

    /// For a lead or a viewer: a page of the VMs of the login's group. After the last, it is empty.
    pub fn group_vms(&self, login: &LoginToken, after: Option<&VmId>) -> Result<VmList, Error> {
        let path = after.map_or("group/vms".to_owned(), |id| format!("group/vms?after={id}"));
        self.json(v1(Method::GET, &path, login), Repeat::Safe)
    }

    /// Of the login's own VMs, or for a lead or a viewer of its whole group.
    pub fn causes(&self, login: &LoginToken) -> Result<CauseList, Error> {
        self.json(v1(Method::GET, "causes", login), Repeat::Safe)
    }

    pub fn vm_details(&self, login: &LoginToken, id: &VmId) -> Result<VmDetails, Error> {
        let path = format!("vms/{id}/details");
        self.json(v1(Method::GET, &path, login), Repeat::Safe)
    }

    pub fn vm(&self, login: &LoginToken, id: &VmId) -> Result<Enrolment, Error> {
        self.json(v1(Method::GET, &format!("vms/{id}"), login), Repeat::Safe)
    }

    pub fn master(&self, login: &LoginToken) -> Result<Master, Error> {
        self.json(v1(Method::GET, "master", login), Repeat::Safe)
    }

    pub fn remove_vm(&self, login: &LoginToken, id: &VmId) -> Result<Removal, Error> {
        self.json(
            v1(Method::DELETE, &format!("vms/{id}"), login),
            Repeat::Safe,
        )
    }

    pub fn enrolment(&self, vm: &VmToken) -> Result<Enrolment, Error> {
        self.json(v1(Method::GET, "vm", vm), Repeat::Safe)
    }

    pub fn salt_installer(&self, vm: &VmToken) -> Result<SaltInstaller, Error> {
        self.json(v1(Method::GET, "vm/salt-installer", vm), Repeat::Safe)
    }

    pub fn renew(&self, vm: &VmToken) -> Result<Enrolment, Error> {
        self.json(v1(Method::POST, "vm/renew", vm), Repeat::Safe)
    }

    pub fn report(&self, vm: &VmToken, report: &Report) -> Result<Done, Error> {
        self.json(v1(Method::POST, "vm/report", vm).json(report), Repeat::Safe)
    }

    pub fn leave(&self, vm: &VmToken) -> Result<Removal, Error> {
        self.json(v1(Method::DELETE, "vm", vm), Repeat::Safe)
    }

    pub fn agent_info(&self, login: &LoginToken, arch: &Arch) -> Result<AgentInfo, Error> {
        self.json(
            v1(Method::GET, &format!("agents/{arch}"), login),
            Repeat::Safe,
        )
    }

    /// Downloads the agent that `info` describes.
    pub fn agent(
        &self,
        login: &LoginToken,
        arch: &Arch,
        info: &AgentInfo,
    ) -> Result<Vec<u8>, Error> {
        let mut call = v1(Method::GET, &format!("agents/{arch}/binary"), login);
        call.limit = AGENT_LIMIT;
        let binary = self.bytes(call, Repeat::Safe)?;
        if Digest::of(&binary) != info.sha256 {
            let why = "the agent that it sent does not have the digest that it announced";
            return Err(self.error(Fault::BadResponse(why.to_owned())));
        }
        Ok(binary)
    }
}

pub(super) fn v1(method: Method, path: &str, bearer: &impl Bearer) -> Call {
    Call::new(method, format!("/v1/{path}"))
        .header("authorization", format!("Bearer {}", bearer.secret()))
}
