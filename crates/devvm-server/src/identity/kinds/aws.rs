//! An AWS IAM identity in place of a service key.
//!
//! Who is admitted is read from server.toml at every use. So to take an identity off a list ends
//! its logins, and nothing in the database can let it back in.

use std::sync::Arc;

use devvm_client::aws::{Sts, Unverified};
use devvm_protocol::message::{AwsChallenge, AwsIdentity, AwsProof, LoginGrant};
use devvm_protocol::{Arn, Code, GroupName, Label};
use jiff::Timestamp;
use tokio::sync::Semaphore;
use url::Url;

use super::aws_challenge::Challenges;
use crate::ca::LiveAuthorities;
use crate::clock::Clock;
use crate::identity::logins::Logins;
use crate::identity::people::People;
use crate::identity::proofs::Authenticated;
use crate::identity::rules::Identity;
use crate::model::{Actor, LoginOrigin, PersonKind, Policy, Refusal, Result, Who};
use crate::store::{Reader, Store};

/// A stranger can have the server call STS, so the calls under way are limited.
const CHECKS_AT_ONCE: usize = 32;
const AGAIN: &str = "run the command again, which gets a new challenge";

pub(in crate::identity) struct Verifier {
    sts: Sts,
    permits: Semaphore,
}

impl Verifier {
    pub fn new() -> Self {
        Self {
            sts: Sts::default(),
            permits: Semaphore::new(CHECKS_AT_ONCE),
        }
    }

    async fn ask_sts(&self, url: &Url, proof: &AwsProof, endpoint: Option<&Url>) -> Result<Arn> {
        let Ok(_permit) = self.permits.try_acquire() else {
            let detail = "too many identities are being checked at once";
            return Err(Refusal::new(Code::StsFailed, detail, "try again"));
        };
        let audience = AwsProof::audience(&proof.server, &proof.challenge);
        self.sts
            .verify(url, &audience, endpoint)
            .await
            .map_err(unverified)
    }
}

/// Someone for whom STS has vouched. No group need list them.
pub struct AwsCaller {
    arn: Arn,
    wanted_group: Option<GroupName>,
    actor: Actor,
}

impl Authenticated for AwsCaller {
    fn actor(&self) -> &Actor {
        &self.actor
    }
}

pub struct AwsLogins {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) authorities: LiveAuthorities,
    pub(in crate::identity) clock: Clock,
    pub(in crate::identity) people: People,
    pub(in crate::identity) logins: Logins,
    pub(in crate::identity) verifier: Verifier,
}

impl AwsLogins {
    pub fn challenge(&self) -> Result<AwsChallenge> {
        self.check_aws_is_on()?;
        let region = self
            .policy
            .settings()
            .aws
            .as_ref()
            .and_then(|aws| aws.sts_region.clone());
        Ok(AwsChallenge {
            challenge: self.challenges().issue(self.clock.now()),
            region,
        })
    }

    /// Uses the challenge up. Nothing goes to STS until all that can be checked here has passed.
    pub async fn authenticate(&self, caller: &Actor, proof: AwsProof) -> Result<AwsCaller> {
        self.check_aws_is_on()?;
        let settings = self.policy.settings();
        let now = self.clock.now();
        let endpoint = settings
            .aws
            .as_ref()
            .and_then(|aws| aws.sts_endpoint.as_ref());
        let endpoint = endpoint.map(|origin| &origin.0);
        let url = proof.token.check(now, endpoint).map_err(|why| {
            let hint = "check your clock; another STS endpoint needs `sts_endpoint` in server.toml";
            Refusal::new(Code::BadAwsToken, why, hint)
        })?;
        let own_name = settings.url.authority();
        let pins = self.authorities.get().pins();
        let names_a_pin = pins.iter().any(|pin| proof.server == pin.to_string());
        if !names_a_pin && !settings.urls().any(|url| proof.server == url.authority()) {
            return Err(Refusal::new(
                Code::BadAwsToken,
                "the token was made for another server",
                format_args!("reach this one as {own_name}, or give its pin"),
            ));
        }
        let expiry = self.expiry_of(&proof.challenge, now)?;
        check_unspent(&mut self.store.read().await?, &proof.challenge).await?;

        let arn = self.verifier.ask_sts(url, &proof, endpoint).await?;
        let actor = caller.known_as(Who::Aws(arn.clone()));

        let mut writer = self.store.write().await?;
        check_unspent(&mut writer, &proof.challenge)
            .await
            .map_err(|refusal| refusal.of(&actor))?;
        writer.spend_challenge(&proof.challenge, expiry).await?;
        writer.commit().await?;
        Ok(AwsCaller {
            arn,
            wanted_group: proof.group,
            actor,
        })
    }

    /// Which groups list the caller, and what the operator would have to add if none does.
    pub fn identity(
        &self,
        AwsCaller {
            arn, wanted_group, ..
        }: &AwsCaller,
    ) -> Result<AwsIdentity> {
        if let Some(name) = wanted_group {
            self.policy.group(name)?;
        }
        let principal = arn.principal().ok_or_else(|| {
            let detail =
                format!("{arn} cannot be listed, since a federated user chooses its own name");
            Refusal::new(Code::NotMapped, detail, "use a role or an IAM user")
        })?;
        let all: Vec<_> = self.policy.settings().groups.keys().cloned().collect();
        let groups: Vec<_> = all
            .iter()
            .filter(|name| self.policy.settings().lists(name, arn))
            .cloned()
            .collect();
        let is_listed = match wanted_group {
            Some(name) => groups.contains(name),
            None => !groups.is_empty(),
        };
        let table = match (wanted_group, all.as_slice()) {
            (Some(name), _) | (None, [name]) => name.as_str(),
            _ => "GROUP",
        };
        let lines = format!("[groups.{table}]\naws_identities = [\"{principal}\"]");
        Ok(AwsIdentity {
            arn: arn.clone(),
            groups,
            to_add: (!is_listed).then_some(lines),
        })
    }

    pub async fn log_in(&self, caller: &AwsCaller, computer: Option<&Label>) -> Result<LoginGrant> {
        let group = self.group_to_join(caller)?;
        let owner = Label::from_tail(caller.arn.as_str()).expect("an ARN is visible text");
        let mut writer = self.store.write().await?;
        let mut person_id = None;
        if caller.arn.is_a_person() {
            let known_by = caller.arn.as_str();
            let person = self
                .people
                .find_or_add(&mut writer, PersonKind::Aws, known_by, &owner);
            person_id = Some(person.await?.id);
        }
        let origin = LoginOrigin::Aws(caller.arn.clone());
        let identity = Identity::new(&origin, &owner, person_id.as_ref());
        let grant = self
            .logins
            .grant(&mut writer, &caller.actor, &group, identity, computer)
            .await?;
        writer.commit().await?;
        Ok(grant)
    }

    fn challenges(&self) -> Challenges {
        Challenges::new(self.authorities.get().signing.secret())
    }

    fn expiry_of(&self, challenge: &str, now: Timestamp) -> Result<Timestamp> {
        self.challenges()
            .expiry(challenge)
            .filter(|expiry| *expiry > now)
            .ok_or_else(|| {
                let detail = "the challenge has expired, or is another server's";
                Refusal::new(Code::BadChallenge, detail, AGAIN)
            })
    }

    fn group_to_join(&self, caller: &AwsCaller) -> Result<GroupName> {
        let AwsIdentity {
            arn,
            groups,
            to_add,
        } = self.identity(caller)?;
        if let Some(lines) = to_add {
            let wanted = match &caller.wanted_group {
                Some(name) => format!("group {name}"),
                None => "any group".to_owned(),
            };
            let one_line = lines.replace('\n', ": ");
            return Err(Refusal::new(
                Code::NotMapped,
                format_args!(
                    "AWS says that you are {arn}, which this server does not list in {wanted}"
                ),
                format_args!("its operator can add this to server.toml, under {one_line}"),
            ));
        }
        if let (Some(name), _) | (None, [name]) = (&caller.wanted_group, groups.as_slice()) {
            return Ok(name.clone());
        }
        let names = GroupName::join(&groups, ", ");
        Err(Refusal::new(
            Code::InvalidRequest,
            format_args!("{arn} is listed in several groups: {names}"),
            "choose one with --group, `group` in devvm.toml, or the tag devvm:group",
        ))
    }

    fn check_aws_is_on(&self) -> Result<()> {
        let settings = self.policy.settings();
        if settings.aws.is_some()
            || settings
                .groups
                .values()
                .any(|it| !it.aws_identities.is_empty())
        {
            return Ok(());
        }
        Err(Refusal::new(
            Code::AwsIsOff,
            "this server takes no AWS identities",
            "use a service key; or its operator can add to a group in server.toml: aws_identities = \
             [\"arn:aws:iam::ACCOUNT:role/NAME\"]",
        ))
    }
}

async fn check_unspent(reader: &mut Reader, challenge: &str) -> Result<()> {
    if reader.is_spent(challenge).await? {
        return Err(Refusal::new(
            Code::BadChallenge,
            "the challenge has been used already",
            AGAIN,
        ));
    }
    Ok(())
}

fn unverified(why: Unverified) -> Refusal {
    match why {
        Unverified::Refused(said) => Refusal::new(
            Code::BadAwsToken,
            format_args!("STS does not take the token: {said}"),
            "the credentials are wrong or have expired, or the token was made for another server or \
             challenge; with --exec, give {audience} as the cluster's name",
        ),
        Unverified::Unavailable(why) => Refusal::new(
            Code::StsFailed,
            format_args!("the server got no word from STS at {why}"),
            "try again; the server needs a route to STS, such as a NAT gateway or `sts_endpoint`",
        ),
    }
}
