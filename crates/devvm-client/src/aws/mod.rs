//! The few things that devvm asks of AWS. Nothing here runs unless the user has asked for AWS.

mod api;
mod clock;
mod credentials;
mod discover;
mod ec2;
mod ecs;
mod endpoints;
mod error;
mod instance;
mod profiles;
mod sts;
mod transport;

use std::sync::OnceLock;
use std::time::Duration;

use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use tokio::sync::OnceCell;
use tokio::time::Instant;
use url::Url;

use self::credentials::Signer;

pub use self::discover::{Found, discover};
pub use self::error::Error;
pub use self::instance::Tags;
use self::profiles::Profiles;
pub use self::sts::{Sts, Unverified};
use self::transport::Transport;
use devvm_protocol::Region;

pub type Result<T> = std::result::Result<T, Error>;

/// How long to wait for AWS, and whom to tell of the waiting.
#[derive(Clone, Copy)]
pub struct Patience {
    /// For everything, a slow `credential_process` and retries included.
    pub limit: Duration,
    pub progress: fn(&str),
}

/// The caller's view of AWS: its profile, region and credentials, each found when first needed.
pub struct Aws {
    profiles: Profiles,
    transport: Transport,
    progress: fn(&str),
    deadline: Instant,
    given: Given,
    region: OnceCell<(Region, String)>,
    signer: OnceCell<Signer>,
    imds: OnceLock<aws_config::imds::Client>,
}

/// What a discovery string says for itself, which wins over the environment.
#[derive(Default)]
struct Given {
    region: Option<Region>,
    credentials: Option<Credentials>,
    endpoint: Option<Url>,
}

impl Aws {
    /// A `profile` that is named here also wins over keys in the environment.
    pub async fn new(profile: Option<&str>, patience: Patience) -> Result<Self> {
        let deadline = Instant::now() + patience.limit;
        let profiles = Profiles::load(profile).await?;
        Ok(Self {
            deadline,
            transport: Transport::new(profiles.get("ca_bundle")),
            profiles,
            progress: patience.progress,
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
    async fn region(&self) -> Result<&(Region, String)> {
        self.region
            .get_or_try_init(async || {
                if let Some(configured) = self.configured_region()? {
                    return Ok(configured);
                }
                self.own_region().await.map_err(|error| {
                    Error::new(
                        "cannot tell which AWS region is meant",
                        "set AWS_REGION, or `region` in the profile or the discovery string",
                    )
                    .cause(error)
                })
            })
            .await
    }

    fn configured_region(&self) -> Result<Option<(Region, String)>> {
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
            Err(invalid) => Err(Error::new(
                invalid,
                format_args!("mend the region in {source}"),
            )),
        }
    }

    fn provider_config(&self) -> ProviderConfig {
        ProviderConfig::without_region()
            .with_http_client(self.transport.clone())
            .with_time_source(self.transport.clock.clone())
            .with_use_fips(Some(self.uses_fips()))
            .with_use_dual_stack(Some(self.uses_dual_stack()))
    }
}

/// Runs `work` for a caller that is not async.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| Error::new(error, "try again"))?;
    let outcome = runtime.block_on(work);
    // A plain drop would wait for a name look-up that has outlived the deadline.
    runtime.shutdown_background();
    outcome
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty())
}
