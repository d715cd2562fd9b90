//! One caller's session with AWS. The other files of this folder add its calls.

use std::sync::OnceLock;
use std::time::Duration;

use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::Region;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use url::Url;

use super::environment::variable;
use super::profiles::Profiles;
use super::signer::Signer;
use super::transport::Transport;

/// How long to keep trying AWS, and whom to tell of each retry.
#[derive(Clone, Copy)]
pub struct Retries {
    /// For everything, a slow `credential_process` included.
    timeout: Duration,
    on_retry: fn(&str),
}

impl Retries {
    pub fn silent(timeout: Duration) -> Self {
        Self {
            timeout,
            on_retry: |_| (),
        }
    }

    /// Tells of each retry on standard error.
    pub fn noted(timeout: Duration) -> Self {
        Self {
            timeout,
            on_retry: |text| terminal::note(text),
        }
    }
}

/// The caller's view of AWS: its profile, region and credentials, each found when first needed.
pub struct Aws {
    pub(super) profiles: Profiles,
    pub(super) transport: Transport,
    pub(super) on_retry: fn(&str),
    pub(super) deadline: Instant,
    pub(super) given: Given,
    pub(super) region: OnceCell<(Region, String)>,
    pub(super) signer: OnceCell<Signer>,
    pub(super) imds: OnceLock<aws_config::imds::Client>,
}

/// What a discovery string says for itself, which wins over the environment.
#[derive(Default)]
pub(super) struct Given {
    pub region: Option<Region>,
    pub credentials: Option<Credentials>,
    pub endpoint: Option<Url>,
}

impl Aws {
    /// A `profile` that is named here also wins over keys in the environment.
    pub async fn new(profile: Option<&str>, retries: Retries) -> Result<Self> {
        let deadline = Instant::now() + retries.timeout;
        let profiles = Profiles::load(profile).await?;
        Ok(Self {
            deadline,
            transport: Transport::new(profiles.get("ca_bundle")),
            profiles,
            on_retry: retries.on_retry,
            given: Given::default(),
            region: OnceCell::new(),
            signer: OnceCell::new(),
            imds: OnceLock::new(),
        })
    }

    /// From now on, signs by a clock that says `right_time` now, if this machine's is far from it.
    pub fn follow_clock(&self, right_time: jiff::Timestamp) {
        self.transport.clock.follow(right_time);
    }

    /// The region, and where it came from.
    pub(super) async fn region(&self) -> Result<&(Region, String)> {
        self.region
            .get_or_try_init(async || {
                if let Some(configured) = self.configured_region()? {
                    return Ok(configured);
                }
                self.own_region().await.map_err(|error| {
                    Failure::new("cannot tell which AWS region is meant")
                        .hint("set AWS_REGION, or `region` in the profile or the discovery string")
                        .cause(error)
                })
            })
            .await
    }

    pub(super) fn configured_region(&self) -> Result<Option<(Region, String)>> {
        let given = self
            .given
            .region
            .as_ref()
            .map(|r| (r.to_string(), "the string".to_owned()));
        let named = |name: &str| Some((variable(name)?, name.to_owned()));
        let in_profile = || {
            Some((
                self.profiles.get("region")?.to_owned(),
                format!("profile {}", self.profiles.name()),
            ))
        };
        let found = given.or_else(|| {
            named("AWS_REGION")
                .or(named("AWS_DEFAULT_REGION"))
                .or_else(in_profile)
        });
        let Some((text, source)) = found else {
            return Ok(None);
        };
        match text.parse() {
            Ok(region) => Ok(Some((region, source))),
            Err(invalid) => {
                Err(Failure::new(invalid).hint(format_args!("mend the region in {source}")))
            }
        }
    }

    pub(super) fn provider_config(&self) -> ProviderConfig {
        ProviderConfig::without_region()
            .with_http_client(self.transport.clone())
            .with_time_source(self.transport.clock.clone())
            .with_use_fips(Some(self.uses_fips()))
            .with_use_dual_stack(Some(self.uses_dual_stack()))
    }
}
