//! Single sign-on: from the start of a flow to a person for whom the provider has vouched.
//!
//! Anyone may start a flow, so none is stored. The client carries it, sealed, and any server of the
//! registry can end it.

use std::sync::Arc;

use devvm_protocol::sso::{BrowserFlow, DeviceFlow, FlowRequest, SsoLoginRequest};
use devvm_protocol::{Code, Digest, GroupName, Label};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::ca::{LiveAuthorities, Sealer};
use crate::clock::Clock;
use crate::identity::kinds::providers::{Providers, failed};
use crate::identity::oidc::{self, BrowserSecrets, DeviceSecrets, Provider};
use crate::identity::proofs::Authenticated;
use crate::model::{Actor, PersonClaims, Policy, Refusal, Result, Who};
use crate::settings::Purpose;
use crate::store::{Reader, Store};

const BROWSER_FLOW_LIFE: SignedDuration = SignedDuration::from_mins(10);
/// Longer than a provider lets a code live.
const CODE_REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(1);
const SEALED_AS: &str = "flow";
const AGAIN: &str = "run `devvm login --sso` again";

/// A person who has just signed in at an identity provider. No group need admit them.
pub struct SignedIn {
    pub(super) identity: PersonClaims,
    pub(super) refresh_token: Option<String>,
    pub(super) wanted_group: Option<GroupName>,
    pub(super) computer: Option<Label>,
    pub(super) actor: Actor,
}

impl Authenticated for SignedIn {
    fn actor(&self) -> &Actor {
        &self.actor
    }
}

pub enum FlowStep {
    /// The person has yet to answer a device flow.
    Waiting {
        slow_down: bool,
    },
    Done(Box<SignedIn>),
}

#[derive(Serialize, Deserialize)]
struct Flow {
    issuer: String,
    group: Option<GroupName>,
    computer: Option<Label>,
    expires_at: Timestamp,
    secrets: Secrets,
}

#[derive(Serialize, Deserialize)]
enum Secrets {
    Browser(BrowserSecrets),
    Device(DeviceSecrets),
}

pub struct SsoFlows {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) authorities: LiveAuthorities,
    pub(in crate::identity) clock: Clock,
    pub(in crate::identity) providers: Arc<Providers>,
}

impl SsoFlows {
    pub async fn start_browser_flow(&self, request: FlowRequest) -> Result<BrowserFlow> {
        let provider = self.provider_for(&request)?;
        let port = request.callback_port.ok_or_else(|| {
            let hint = "send the loopback port on which you listen";
            Refusal::new(
                Code::InvalidRequest,
                "a browser's flow needs `callback_port`",
                hint,
            )
        })?;
        let _permit = self.providers.permit()?;
        let started = provider.start_browser_flow(port).await;
        let (mut answer, secrets) = started.map_err(|error| failed(&provider, error))?;
        answer.flow = self.seal_flow(&provider, request, Secrets::Browser(secrets));
        Ok(answer)
    }

    pub async fn start_device_flow(&self, request: FlowRequest) -> Result<DeviceFlow> {
        let provider = self.provider_for(&request)?;
        let hint = "run `devvm login --sso --browser`";
        let _permit = self.providers.permit()?;
        match provider.start_device_flow().await {
            Ok(Some((mut answer, secrets))) => {
                answer.flow = self.seal_flow(&provider, request, Secrets::Device(secrets));
                Ok(answer)
            }
            Ok(None) => {
                let detail = format!("the identity provider {} has no device flow", provider.name);
                Err(Refusal::new(Code::OidcIsOff, detail, hint))
            }
            // Keycloak's is off by default, and Google's needs a client of another type.
            Err(error) if error.code().is_some() => Err(Refusal::new(
                Code::OidcIsOff,
                failed(&provider, error).detail,
                hint,
            )),
            Err(error) => Err(failed(&provider, error)),
        }
    }

    /// Redeems the flow's code, and so uses it up.
    pub async fn end_flow(&self, caller: &Actor, end: &SsoLoginRequest) -> Result<FlowStep> {
        let (flow, provider) = self.open_flow(end)?;
        let (code, nonce) = match (&flow.secrets, &end.code) {
            (Secrets::Browser(secrets), Some(code)) => (code, Some(secrets.nonce.as_str())),
            (Secrets::Browser(_), None) => {
                return Err(bad_flow("the browser brought back no code"));
            }
            (Secrets::Device(secrets), _) => (&secrets.device_code, None),
        };
        // A provider that sees a code again takes back all that it gave for it.
        let spent_as = Digest::of(code).to_string();
        check_unspent(&mut self.store.read().await?, &spent_as).await?;

        let _permit = self.providers.permit()?;
        let redeemed = match &flow.secrets {
            Secrets::Browser(secrets) => provider.redeem_code(secrets, code).await,
            Secrets::Device(secrets) => provider.redeem_device_code(secrets).await,
        };
        let tokens = match redeemed {
            Ok(tokens) => tokens,
            Err(error) => return without_tokens(&provider, error),
        };
        let mut writer = self.store.write().await?;
        check_unspent(&mut writer, &spent_as).await?;
        let forget_at = self.clock.now() + CODE_REMEMBERED_FOR;
        writer.spend_challenge(&spent_as, forget_at).await?;
        writer.commit().await?;

        let identity = provider.identify(&tokens, nonce, self.clock.now()).await;
        let identity = identity.map_err(|error| failed(&provider, error))?;
        Ok(FlowStep::Done(Box::new(SignedIn {
            actor: caller.known_as(Who::Oidc(provider.name.clone(), identity.claims.name())),
            identity,
            refresh_token: tokens.refresh_token,
            wanted_group: flow.group,
            computer: flow.computer,
        })))
    }

    /// The provider that was asked for, or else the one that the group's rules name.
    fn provider_for(&self, request: &FlowRequest) -> Result<Arc<Provider>> {
        let settings = self.policy.settings();
        let all: Vec<_> = settings
            .providers_for(Purpose::People)
            .map(|(name, _)| name)
            .collect();
        if all.is_empty() {
            return Err(Refusal::new(
                Code::OidcIsOff,
                "this server has no single sign-on",
                "use a service key; or its operator can add [oidc.NAME] to server.toml, with `issuer` and `client_id`",
            ));
        }
        let group = request.group.as_ref();
        group.map(|name| self.policy.group(name)).transpose()?;
        let mut fitting = all.clone();
        match &request.provider {
            Some(wanted) => {
                fitting.retain(|name| name.as_str().eq_ignore_ascii_case(wanted.trim()))
            }
            None if all.len() > 1 => fitting.retain(|name| {
                let mut rules = settings
                    .rules()
                    .filter(|it| group.is_some() && it.group() == group);
                rules.any(|it| it.rule.provider() == Some(name))
            }),
            None => {}
        }
        if let [name] = fitting.as_slice() {
            return Ok(self.providers.get(&settings, name));
        }
        let names: Vec<_> = all.iter().map(|name| name.as_str()).collect();
        let names = names.join(" and ");
        let detail = match &request.provider {
            Some(wanted) => {
                format!("this server has no identity provider {wanted:.80}, only {names}")
            }
            None => format!("which identity provider is meant? This server has {names}"),
        };
        Err(Refusal::new(
            Code::InvalidRequest,
            detail,
            "choose one with --provider, or `provider` in devvm.toml",
        ))
    }

    fn seal_flow(&self, provider: &Provider, request: FlowRequest, secrets: Secrets) -> String {
        let life = match &secrets {
            Secrets::Browser(_) => BROWSER_FLOW_LIFE,
            Secrets::Device(device) => SignedDuration::from_secs(device.life_seconds.into()),
        };
        let flow = Flow {
            issuer: provider.settings.issuer.to_string(),
            group: request.group,
            computer: request.computer,
            expires_at: self.clock.now() + life,
            secrets,
        };
        Sealer::of(&self.authorities.get()).seal(SEALED_AS, &serde_json::json!(flow).to_string())
    }

    fn open_flow(&self, end: &SsoLoginRequest) -> Result<(Flow, Arc<Provider>)> {
        let opened = Sealer::of(&self.authorities.get()).open(SEALED_AS, &end.flow);
        let flow = opened.and_then(|json| serde_json::from_str::<Flow>(&json).ok());
        let flow = flow.ok_or_else(|| bad_flow("that sign-in did not start at this server"))?;
        if flow.expires_at <= self.clock.now() {
            return Err(expired());
        }
        let settings = self.policy.settings();
        let mut providers = settings.providers_for(Purpose::People);
        let Some((name, provider)) = providers.find(|(_, it)| it.issuer.is(&flow.issuer)) else {
            return Err(bad_flow(
                "this server no longer has that sign-in's identity provider",
            ));
        };
        if end
            .issuer
            .as_ref()
            .is_some_and(|seen| !provider.issuer.is(seen))
        {
            return Err(bad_flow(
                "the browser came back from another identity provider",
            ));
        }
        Ok((flow, self.providers.get(&settings, name)))
    }
}

fn without_tokens(provider: &Provider, error: oidc::Error) -> Result<FlowStep> {
    match error.code() {
        Some("authorization_pending") => Ok(FlowStep::Waiting { slow_down: false }),
        Some("slow_down") => Ok(FlowStep::Waiting { slow_down: true }),
        Some("expired_token") => Err(expired()),
        // Entra has a word of its own for this.
        Some("access_denied" | "authorization_declined") => {
            let detail = "the sign-in was denied at the identity provider";
            Err(Refusal::new(Code::SignInRefused, detail, AGAIN))
        }
        Some("invalid_grant") => Err(failed(provider, error).with_hint(AGAIN)),
        _ => Err(failed(provider, error)),
    }
}

async fn check_unspent(reader: &mut Reader, spent_as: &str) -> Result<()> {
    if reader.is_spent(spent_as).await? {
        return Err(bad_flow("that sign-in's code has been used already"));
    }
    Ok(())
}

fn expired() -> Refusal {
    bad_flow("the sign-in's code expired before it was used")
}

fn bad_flow(detail: &str) -> Refusal {
    Refusal::new(Code::BadFlow, detail, AGAIN)
}
