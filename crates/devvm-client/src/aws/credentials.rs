//! aws-config's providers in their usual order, each with a name, so that a message can say which
//! one signed.

use aws_config::ecs::EcsCredentialsProvider;
use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::imds::credentials::ImdsCredentialsProvider;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::web_identity_token::WebIdentityTokenCredentialsProvider;
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;
use devvm_local::{Failure, Result};
use tokio::time::timeout_at;

use super::Aws;
use super::profiles::ChosenBy;
use super::signer::{Signer, Source};
use super::transport::Unreachable;
use crate::http::root_cause;

impl Aws {
    /// Where the credentials come from, in words.
    pub async fn source(&self) -> Result<&str> {
        Ok(&self.signer().await?.description)
    }

    pub(super) async fn signer(&self) -> Result<&Signer> {
        let find = async || {
            let correction = self.transport.clock.correction();
            match self.find_signer().await {
                // Assuming a role is a signed call too, which a wrong clock fails.
                Err(_) if correction != self.transport.clock.correction() => {
                    self.find_signer().await
                }
                outcome => outcome,
            }
        };
        self.signer.get_or_try_init(find).await
    }

    async fn find_signer(&self) -> Result<Signer> {
        let signer = |credentials, source| Signer {
            credentials,
            source,
            description: self.name_of(source),
        };
        if let Some(credentials) = self.given.credentials.clone() {
            return Ok(signer(credentials, Source::DiscoveryString));
        }
        let mut none_found = Failure::new("found no AWS credentials")
            .hint("set AWS_PROFILE or run `aws configure`; on EC2, give the instance a role");
        for (source, provider) in self.providers()? {
            let is_final = source == Source::Profile && self.profiles.names_a_source();
            match timeout_at(self.deadline, provider.provide_credentials()).await {
                Ok(Ok(credentials)) => return Ok(signer(credentials, source)),
                Ok(Err(error @ CredentialsError::CredentialsNotLoaded(_))) if !is_final => {
                    let name = self.name_of(source);
                    none_found = none_found.cause(format_args!("{name}: {}", root_cause(&error)));
                }
                Ok(Err(error)) => {
                    let mut failure = self.failure_of(source).cause(root_cause(&error));
                    if Unreachable::is_behind(&error) {
                        failure = failure.hint("check your network or proxy");
                    }
                    return Err(failure);
                }
                Err(_) => return Err(self.failure_of(source).cause("it did not answer in time")),
            }
        }
        Err(none_found)
    }

    fn failure_of(&self, source: Source) -> Failure {
        let what = format!("cannot get AWS credentials from {}", self.name_of(source));
        if let (Source::Profile, Some(name)) = (source, self.profiles.signing_in()) {
            return Failure::new(what).hint(format_args!("run `aws sso login --profile {name}`"));
        }
        if let (Source::Profile, Some(name)) = (source, self.profiles.logged_in_by_cli()) {
            let hint = format!(
                "devvm cannot use a session of `aws login` itself; use another profile that has \
                 `credential_process = aws configure export-credentials --profile {name}`"
            );
            return Failure::new(what).hint(hint);
        }
        Failure::new(what)
            .hint("`aws sts get-caller-identity` should fail likewise; mend that first")
    }

    fn name_of(&self, source: Source) -> String {
        match source {
            Source::DiscoveryString => "the discovery string".to_owned(),
            Source::Environment => match self.profiles.chosen {
                ChosenBy::Variable(variable) => format!(
                    "AWS_ACCESS_KEY_ID in the environment, which wins over {variable}={}",
                    self.profiles.name()
                ),
                _ => "AWS_ACCESS_KEY_ID in the environment".to_owned(),
            },
            Source::Profile => self.profiles.describe(),
            Source::WebIdentity => "AWS_WEB_IDENTITY_TOKEN_FILE".to_owned(),
            Source::ContainerRole => "the container's role".to_owned(),
            Source::InstanceRole => "the instance's role".to_owned(),
        }
    }

    /// In the order in which they are tried.
    fn providers(&self) -> Result<Vec<(Source, Box<dyn ProvideCredentials>)>> {
        // Assuming a role takes a region, and any of the partition will do.
        let region = self.region.get().cloned().or(self.configured_region()?);
        let region = region.map_or("us-east-1".to_owned(), |(region, _)| region.to_string());
        let config = self
            .provider_config()
            .with_region(Some(aws_config::Region::new(region)));

        let profile = ProfileFileCredentialsProvider::builder().configure(&config);
        let profile = profile.profile_name(self.profiles.name()).build();
        if self.profiles.chosen == ChosenBy::Name {
            return Ok(vec![(Source::Profile, Box::new(profile))]);
        }
        let environment = EnvironmentVariableCredentialsProvider::new();
        let web_identity = WebIdentityTokenCredentialsProvider::builder()
            .configure(&config)
            .build();
        let container = EcsCredentialsProvider::builder().configure(&config).build();
        let instance = ImdsCredentialsProvider::builder()
            .imds_client(self.imds().clone())
            .build();
        Ok(vec![
            (Source::Environment, Box::new(environment)),
            (Source::Profile, Box::new(profile)),
            (Source::WebIdentity, Box::new(web_identity)),
            (Source::ContainerRole, Box::new(container)),
            (Source::InstanceRole, Box::new(instance)),
        ])
    }
}
