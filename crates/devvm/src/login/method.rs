//! The ways to get a login from a server.

use std::time::Duration;

use devvm_client::Client;
use devvm_client::iam::{AwsOptions, AwsProver};
use devvm_client::trust;
use devvm_local::{Failure, Result, input};
use devvm_protocol::message::{LoginGrant, LoginRequest};
use devvm_protocol::{Address, Endpoint, GroupName, IdToken, Label, ServiceKey};

use crate::login::call_error::CallError;
use crate::login::sso::{self, Flow};
use crate::state::home::Home;
use crate::state::logins::Login;
use crate::state::project::{LoginBy, Project};

/// What to log in with.
pub enum LoginMethod {
    /// With the name to show, by default the user's.
    Key(ServiceKey, Option<Label>),
    IdToken(IdToken),
    Aws(AwsProver),
    Sso(Flow),
}

impl LoginMethod {
    /// The one that needs no question, for a command that finds no login in force. `ended` is the
    /// login that it found.
    pub fn at_hand(project: &Project, ended: Option<&Login>) -> Result<Option<Self>> {
        if let Some(token) = input::id_token_from_environment()? {
            return Ok(Some(Self::IdToken(token)));
        }
        // A key in devvm.toml must not quietly turn a person's VMs into a typed name's.
        let was_by_sso = ended.is_some_and(|login| login.by_sso);
        let key = match was_by_sso {
            true => input::service_key_from_environment()?,
            false => key_at_hand(project)?,
        };
        Ok(if let Some(key) = key {
            Some(Self::Key(key, ended.map(|login| login.owner.clone())))
        } else if was_by_sso || project.login == LoginBy::Sso {
            sso::is_someone_there().then(|| Self::Sso(Flow::usual()))
        } else if project.login == LoginBy::Aws {
            Some(Self::Aws(AwsOptions::default().prover()?))
        } else {
            None
        })
    }

    /// Returns the new login, with the client that got it.
    pub fn present(
        self,
        home: &Home,
        project: &Project,
        server: &Address,
        group: Option<&GroupName>,
        patience: Duration,
    ) -> Result<(Client, LoginGrant), CallError> {
        // The server may have to call an identity provider, which a hasty client would not wait for.
        let for_provider = || {
            Ok::<_, Failure>(Client::new(
                &known_endpoint(home, project, server)?,
                Client::TIMEOUT,
            )?)
        };
        match self {
            Self::Key(key, owner) => {
                let endpoint =
                    trust::for_key(server, &key, project.pin, project.ca_file.as_deref())?;
                let client = Client::new(&with_announced_urls(home, endpoint)?, patience)?;
                let request = LoginRequest {
                    owner: owner.map_or_else(own_name, Ok)?,
                    group: group.cloned(),
                };
                let grant = client.log_in(&key, &request);
                Ok((
                    client,
                    grant.map_err(|error| cannot_log_in(error, trust::explain))?,
                ))
            }
            Self::Aws(prover) => {
                let endpoint = with_announced_urls(home, project.endpoint(server)?)?;
                let client = Client::new(&endpoint, patience)?;
                let grant = prover.present(&client, group, Client::aws_log_in)?;
                let explain = |error| prover.explain(error);
                Ok((
                    client,
                    grant.map_err(|error| cannot_log_in(error, explain))?,
                ))
            }
            Self::IdToken(token) => {
                let client = for_provider()?;
                let grant = client.log_in_by_id_token(&token, group);
                Ok((client, grant.map_err(without_key)?))
            }
            Self::Sso(flow) => {
                let client = for_provider()?;
                let grant = sso::sign_in(&client, flow, group, project.provider.as_deref())?;
                Ok((client, grant))
            }
        }
    }
}

pub fn key_at_hand(project: &Project) -> Result<Option<ServiceKey>> {
    Ok(input::service_key_from_environment()?.or_else(|| project.service_key.clone()))
}

pub fn own_name() -> Result<Label> {
    let name = whoami::username().ok().and_then(|name| name.parse().ok());
    name.ok_or_else(|| {
        Failure::new("cannot tell your user name").hint("run `devvm login --name NAME`")
    })
}

/// Words the failure of a login whose credential carries no pin.
pub fn without_key(error: devvm_client::Error) -> CallError {
    cannot_log_in(error, trust::explain_without_key)
}

fn cannot_log_in(
    error: devvm_client::Error,
    explain: impl FnOnce(devvm_client::Error) -> Failure,
) -> CallError {
    CallError::classify(error, |error| explain(error).within("cannot log in"))
}

/// Unless the project says whom to trust, an earlier login to that server does.
fn known_endpoint(home: &Home, project: &Project, server: &Address) -> Result<Endpoint> {
    if project.pin.is_none()
        && project.ca_file.is_none()
        && let Some(earlier) = Login::all(home, Some(server), None)?.pop()
    {
        let mut endpoint = Endpoint::new(server.clone(), earlier.endpoint.trust);
        endpoint.announced = earlier.endpoint.announced;
        return Ok(endpoint);
    }
    with_announced_urls(home, project.endpoint(server)?)
}

/// Adds the URLs that the server has announced to an earlier login, in case devvm.toml still names
/// an address that it has left.
///
/// It adds no pins. A proof of an AWS identity names the pin that the server has passed, so there
/// must be only one.
fn with_announced_urls(home: &Home, mut endpoint: Endpoint) -> Result<Endpoint> {
    if let Some(earlier) = Login::all(home, Some(&endpoint.address), None)?.pop() {
        endpoint.announced.urls = earlier.endpoint.announced.urls;
    }
    Ok(endpoint)
}
