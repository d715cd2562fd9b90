//! The kinds of login, and choosing one where the command line does not.

use devvm_client::Client;
use devvm_client::iam::{AwsOptions, AwsProver};
use devvm_local::{Result, input};
use devvm_protocol::message::LoginGrant;
use devvm_protocol::{IdToken, Label, ServiceKey};

use super::attempt::LoginAttempt;
use super::call_error::CallError;
use super::sso::{self, Flow};
use super::{aws, id_token, service_key};
use crate::state::{Login, LoginBy, Project};

/// What to log in with.
pub enum LoginMethod {
    /// With the name to show, by default the user's.
    Key(ServiceKey, Option<Label>),
    IdToken(IdToken),
    Aws(AwsProver),
    Sso(Flow),
}

impl LoginMethod {
    /// Returns the new login, with the client that got it. A key for several groups also brings a
    /// login to each of the others.
    pub(super) fn log_in(
        self,
        to: &LoginAttempt,
    ) -> Result<(Client, LoginGrant, Vec<LoginGrant>), CallError> {
        let (client, grant) = match self {
            Self::Key(key, owner) => {
                let (client, grant) = service_key::log_in(to, &key, owner)?;
                return Ok((client, grant.login, grant.other_logins));
            }
            Self::IdToken(token) => id_token::log_in(to, &token)?,
            Self::Aws(prover) => aws::log_in(to, &prover)?,
            Self::Sso(flow) => sso::log_in(to, flow)?,
        };
        Ok((client, grant, Vec::new()))
    }

    /// The method that the environment or devvm.toml asks `devvm login` to use. `None` stands for a
    /// service key, which that command has more ways to find.
    pub fn configured(project: &Project, iam: &AwsOptions) -> Result<Option<Self>> {
        if let Some(token) = input::id_token_from_environment()? {
            return Ok(Some(Self::IdToken(token)));
        }
        Ok(match project.login {
            _ if service_key::configured(project)?.is_some() => None,
            LoginBy::ServiceKey => None,
            LoginBy::Aws => Some(Self::Aws(iam.prover()?)),
            LoginBy::Sso => Some(Self::Sso(Flow::Usual)),
        })
    }

    /// The method that needs no prompt, for a command that finds no login in force. `ended` is the
    /// login that the command found.
    pub(super) fn without_prompt(project: &Project, ended: Option<&Login>) -> Result<Option<Self>> {
        if let Some(token) = input::id_token_from_environment()? {
            return Ok(Some(Self::IdToken(token)));
        }
        // A key in devvm.toml must not quietly turn a person's VMs into a typed name's.
        let was_by_sso = ended.is_some_and(|login| login.by_sso);
        let key = match was_by_sso {
            true => input::service_key_from_environment()?,
            false => service_key::configured(project)?,
        };
        Ok(if let Some(key) = key {
            Some(Self::Key(key, ended.map(|login| login.owner.clone())))
        } else if was_by_sso || project.login == LoginBy::Sso {
            sso::is_someone_there().then_some(Self::Sso(Flow::Usual))
        } else if project.login == LoginBy::Aws {
            Some(Self::Aws(AwsOptions::default().prover()?))
        } else {
            None
        })
    }
}
