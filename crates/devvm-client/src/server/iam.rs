//! Proving an IAM identity to a server, in place of a service key.

use std::time::Duration;

use devvm_local::{Context, Failure, Result, process};
use devvm_protocol::message::{AwsChallenge, AwsProof};
use devvm_protocol::{AwsToken, GroupName, Trust};

use super::{Client, Error, trust};
use crate::aws::{self, Aws, Retries};

/// Someone may have to touch a hardware key for a `credential_process`.
const TIMEOUT: Duration = Duration::from_secs(60);
const PLACEHOLDER: &str = "{audience}";

/// The options that ask for AWS, and say where the proof comes from.
#[derive(Default, clap::Args)]
pub struct AwsOptions {
    /// Prove your AWS IAM identity, in place of a service key
    #[arg(long)]
    pub aws: bool,
    /// With --aws: this AWS profile, even if the environment has keys
    #[arg(long, value_name = "NAME", requires = "aws")]
    profile: Option<String>,
    /// With --aws: take the proof from a command, as in "aws eks get-token --cluster-name
    /// {audience}"
    #[arg(
        long,
        value_name = "COMMAND",
        requires = "aws",
        conflicts_with = "profile"
    )]
    exec: Option<String>,
}

/// Credentials at hand, or a command that has some.
pub struct AwsProver {
    signer: Signer,
    /// Where the credentials came from, which a refusal repeats.
    pub source: String,
}

enum Signer {
    Aws(Box<Aws>),
    Command(Vec<String>),
}

impl AwsOptions {
    pub fn prover(&self) -> Result<AwsProver> {
        let Some(line) = &self.exec else {
            return aws::block_on(async {
                let aws = Aws::new(self.profile.as_deref(), Retries::noted(TIMEOUT)).await?;
                Ok(AwsProver {
                    source: aws.source().await?.to_owned(),
                    signer: Signer::Aws(aws.into()),
                })
            });
        };
        let words = shlex::split(line)
            .filter(|words| !words.is_empty())
            .ok_or_else(|| {
                Failure::new("--exec is empty, or has an open quote").hint("write it as in a shell")
            })?;
        Ok(AwsProver {
            source: format!("the command {}", words[0]),
            signer: Signer::Command(words),
        })
    }
}

impl AwsProver {
    /// Fetches a challenge, signs it, and makes `call` with the proof. The inner error is the
    /// server's.
    pub fn present<T>(
        &self,
        client: &Client,
        group: Option<&GroupName>,
        call: impl FnOnce(&Client, &AwsProof) -> Result<T, Error>,
    ) -> Result<Result<T, Error>> {
        let AwsChallenge { challenge, region } = match client.aws_challenge() {
            Ok(answer) => answer,
            Err(error) => return Ok(Err(error)),
        };
        // The challenge goes into a header, and perhaps into a command's arguments.
        if !challenge.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(
                Failure::new("the server's challenge is not devvm's").hint("check its address")
            );
        }
        // The proof names the server as we have verified it, and not as it names itself. Otherwise
        // a server could hand us another's challenge, and log in there as us.
        let server = match (client.endpoint().trust, client.url()) {
            (Trust::Pin(pin), _) => pin.to_string(),
            (_, url) => url
                .map(|url| url.authority().to_owned())
                .unwrap_or_default(),
        };
        let audience = AwsProof::audience(&server, &challenge);
        let token = match &self.signer {
            Signer::Aws(aws) => {
                if let Some(time) = client.server_time() {
                    aws.follow_clock(time);
                }
                aws::block_on(aws.token(&audience, region))?
            }
            Signer::Command(words) => {
                run(words, &audience).context("cannot get a token by --exec")?
            }
        };
        Ok(call(
            client,
            &AwsProof {
                token,
                server,
                challenge,
                group: group.cloned(),
                computer: None,
            },
        ))
    }

    /// Who the credentials are, with no server to ask.
    pub fn caller(&self) -> Result<devvm_protocol::Arn> {
        match &self.signer {
            Signer::Aws(aws) => aws::block_on(aws.caller()),
            Signer::Command(_) => Err(Failure::new("only a server can check a token from --exec")
                .hint("give --server, or run this beside a devvm.toml")),
        }
    }

    pub fn explain(&self, error: Error) -> Failure {
        match (error.is_outage(), error.is_untrusted_own_ca()) {
            (_, true) => trust::explain_without_key(error)
                .hint("ask its operator for the pin: for `pin` in devvm.toml, --pin, or the tag devvm:pin"),
            (true, _) => error.into(),
            _ => Failure::from(error).cause(format_args!("the credentials came from {}", self.source)),
        }
    }
}

fn run(words: &[String], audience: &str) -> Result<AwsToken> {
    let mut command = process::command(&words[0]);
    command.args(
        words[1..]
            .iter()
            .map(|word| word.replace(PLACEHOLDER, audience)),
    );
    let output = process::output(command.env("DEVVM_AWS_AUDIENCE", audience), TIMEOUT).map_err(
        |failure| failure.hint("mend the command; it runs without a shell or a terminal"),
    )?;
    let document: serde_json::Value = serde_json::from_str(&output).unwrap_or_default();
    let token = document["status"]["token"]
        .as_str()
        .ok_or("it printed no ExecCredential with a status.token".to_owned());
    token
        .and_then(|token| token.parse().map_err(|error| format!("{error}")))
        .map_err(|why| {
            Failure::new(why).hint(format_args!(
                "use a command like `aws eks get-token --cluster-name {PLACEHOLDER}`"
            ))
        })
}
