//! aws-config's providers in their usual order, each with a name, so that a message can say which
//! one signed.

use aws_config::ecs::EcsCredentialsProvider;
use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::imds::credentials::ImdsCredentialsProvider;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::web_identity_token::WebIdentityTokenCredentialsProvider;
use aws_credential_types::Credentials;
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;
use tokio::time::timeout_at;

use super::error::root_cause;
use super::profiles::ChosenBy;
use super::{Aws, Error, Result};

pub(super) struct Signer {
    pub credentials: Credentials,
    pub source: String,
}

impl Signer {
    /// AWS may quote a request back, with its session token.
    pub fn mask(&self, text: &str) -> String {
        let credentials = &self.credentials;
        let secrets = [credentials.access_key_id(), credentials.secret_access_key()];
        // A stand-in such as `test` is no secret, and masking it would garble the words around it.
        let secrets =
            secrets.into_iter().chain(credentials.session_token()).filter(|s| s.len() >= 8);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

impl Aws {
    /// Where the credentials come from, in words.
    pub async fn source(&self) -> Result<&str> {
        Ok(&self.signer().await?.source)
    }

    pub(super) async fn signer(&self) -> Result<&Signer> {
        self.signer.get_or_try_init(|| self.find_signer()).await
    }

    async fn find_signer(&self) -> Result<Signer> {
        if let Some(credentials) = self.given.credentials.clone() {
            return Ok(Signer { credentials, source: "the discovery string".to_owned() });
        }
        let mut missed = Error::new(
            "found no AWS credentials",
            "set AWS_PROFILE or run `aws configure`; on EC2, give the instance a role",
        );
        for (source, provider) in self.providers()? {
            let failure = match timeout_at(self.deadline, provider.provide_credentials()).await {
                Ok(Ok(credentials)) => return Ok(Signer { credentials, source }),
                Ok(Err(error @ CredentialsError::CredentialsNotLoaded(_)))
                    if !source.starts_with("profile") || !self.profiles.names_a_source() =>
                {
                    missed = missed.cause(format_args!("{source}: {}", root_cause(&error)));
                    continue;
                }
                Ok(Err(error)) => root_cause(&error),
                Err(_) => "it did not answer in time".to_owned(),
            };
            let hint = match self.profiles.signing_in() {
                _ if failure.starts_with("cannot reach") => {
                    "check your network or proxy".to_owned()
                }
                Some(name) if source.starts_with("profile") => {
                    format!("run `aws sso login --profile {name}`")
                }
                _ if self.profiles.get("login_session").is_some() => {
                    "for an `aws login` session, set the keys that `aws configure export-credentials --format env` prints".to_owned()
                }
                _ => {
                    "`aws sts get-caller-identity` should fail likewise; mend that first".to_owned()
                }
            };
            let what = format!("cannot get AWS credentials from {source}");
            return Err(Error::new(what, hint).cause(failure));
        }
        Err(missed)
    }

    fn providers(&self) -> Result<Vec<(String, Box<dyn ProvideCredentials>)>> {
        // Assuming a role takes a region, and any of the partition will do.
        let region = self.region.get().cloned().or(self.configured_region()?);
        let region = region.map_or("us-east-1".to_owned(), |(region, _)| region.to_string());
        let config = self.provider_config().with_region(Some(aws_config::Region::new(region)));
        let name = self.profiles.name();
        let profile =
            ProfileFileCredentialsProvider::builder().configure(&config).profile_name(name);
        let profile = (self.profiles.describe(), Box::new(profile.build()) as _);
        let overruled = match self.profiles.chosen {
            ChosenBy::Name => return Ok(vec![profile]),
            ChosenBy::Variable => format!(", which wins over AWS_PROFILE={name}"),
            ChosenBy::Default => String::new(),
        };
        Ok(vec![
            (
                format!("AWS_ACCESS_KEY_ID in the environment{overruled}"),
                Box::new(EnvironmentVariableCredentialsProvider::new()),
            ),
            profile,
            (
                "AWS_WEB_IDENTITY_TOKEN_FILE".to_owned(),
                Box::new(WebIdentityTokenCredentialsProvider::builder().configure(&config).build()),
            ),
            (
                "the container's role".to_owned(),
                Box::new(EcsCredentialsProvider::builder().configure(&config).build()),
            ),
            (
                "the instance's role".to_owned(),
                Box::new(
                    ImdsCredentialsProvider::builder().imds_client(self.imds().clone()).build(),
                ),
            ),
        ])
    }
}
