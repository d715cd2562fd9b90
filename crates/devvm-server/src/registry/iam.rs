//! An AWS IAM identity in place of a service key. server.toml's lists are the whole truth: they are
//! read at every use, and nothing stored gives a right that they do not show.

use devvm_protocol::aws::Unverified;
use devvm_protocol::message::{AwsChallenge, AwsIdentity, AwsProof, LoginGrant};
use devvm_protocol::{Arn, Code, GroupName, Label};

use super::{Refusal, Registry, Result, audit};
use crate::challenge;
use crate::store::{LoginOrigin, LoginRecord, Reader};

/// A stranger can have the server call STS, and must not have it do so without bound.
pub(super) const CHECKS_AT_ONCE: usize = 32;
const AGAIN: &str = "run the command again, which gets a new challenge";

/// Someone for whom STS has vouched, and whom no group need list.
pub struct Verified {
    arn: Arn,
    wanted: Option<GroupName>,
}

impl Registry {
    pub fn aws_challenge(&self) -> Result<AwsChallenge> {
        self.check_aws_is_on()?;
        let region = self.settings().aws.as_ref().and_then(|aws| aws.sts_region.clone());
        Ok(AwsChallenge { challenge: self.challenges.issue(self.now()), region })
    }

    /// Sends nothing to STS until all that can be checked here has passed.
    pub async fn verify(&self, proof: AwsProof) -> Result<Verified> {
        self.check_aws_is_on()?;
        let (settings, now) = (self.settings(), self.now());
        let endpoint =
            settings.aws.as_ref().and_then(|aws| aws.sts_endpoint.as_ref()).map(|it| &it.0);
        let url = proof.token.check(now, endpoint).map_err(|why| {
            let hint = "check your clock; another STS endpoint needs `sts_endpoint` in server.toml";
            Refusal::new(Code::BadAwsToken, why, hint)
        })?;
        let own_name = settings.url.authority();
        if proof.server != self.server_id.to_string() && proof.server != own_name {
            return Err(Refusal::new(
                Code::BadAwsToken,
                "the token was made for another server",
                format_args!("reach this one as {own_name}, or give its pin"),
            ));
        }
        let expiry = self.challenges.expiry(&proof.challenge).filter(|expiry| *expiry > now);
        let expiry = expiry.ok_or_else(|| {
            Refusal::new(
                Code::BadChallenge,
                "the challenge has expired, or is another server's",
                AGAIN,
            )
        })?;
        check_unspent(&mut self.store.read().await?, &proof.challenge).await?;

        let audience = AwsProof::audience(&proof.server, &proof.challenge);
        let turn = self.sts_turns.try_acquire().map_err(|_| {
            Refusal::new(
                Code::StsFailed,
                "too many identities are being checked at once",
                "try again",
            )
        })?;
        let arn = self.sts.verify(url, &audience, endpoint).await.map_err(unverified)?;
        drop(turn);
        audit::called_by_arn(&arn);

        let mut tx = self.store.write().await?;
        check_unspent(&mut tx, &proof.challenge).await?;
        // A server whose clock is behind must still find it.
        tx.spend_challenge(&proof.challenge, expiry, now - challenge::LIFE * 6).await?;
        tx.commit().await?;
        Ok(Verified { arn, wanted: proof.group })
    }

    pub fn aws_identity(&self, Verified { arn, wanted }: Verified) -> Result<AwsIdentity> {
        wanted.as_ref().map(|name| self.group(name)).transpose()?;
        let principal = arn.principal().ok_or_else(|| {
            let detail =
                format!("{arn} cannot be listed, since a federated user chooses its own name");
            Refusal::new(Code::NotMapped, detail, "use a role or an IAM user")
        })?;
        let settings = self.settings();
        let groups: Vec<_> =
            settings.groups.keys().filter(|name| self.lists(name, &arn)).cloned().collect();
        let is_listed = wanted.as_ref().map_or(!groups.is_empty(), |name| groups.contains(name));
        let only = settings.groups.keys().next().filter(|_| settings.groups.len() == 1);
        let table = wanted.as_ref().or(only).map_or("GROUP", GroupName::as_str);
        let to_add =
            (!is_listed).then(|| format!("[groups.{table}]\naws_identities = [\"{}\"]", principal));
        Ok(AwsIdentity { arn, groups, to_add })
    }

    pub async fn log_in_by_iam(&self, caller: Verified) -> Result<LoginGrant> {
        let wanted = caller.wanted.clone();
        let AwsIdentity { arn, groups, to_add } = self.aws_identity(caller)?;
        if let Some(lines) = to_add {
            let place = wanted.map_or("any group".to_owned(), |name| format!("group {name}"));
            return Err(Refusal::new(
                Code::NotMapped,
                format_args!(
                    "AWS says that you are {arn}, which this server does not list in {place}"
                ),
                format_args!(
                    "its operator can add this to server.toml, under {}",
                    lines.replace('\n', ": ")
                ),
            ));
        }
        let Some(group) = wanted.as_ref().or(groups.first().filter(|_| groups.len() == 1)) else {
            let names: Vec<_> = groups.iter().map(GroupName::as_str).collect();
            return Err(Refusal::new(
                Code::InvalidRequest,
                format_args!("{arn} is listed in several groups: {}", names.join(", ")),
                "choose one with --group, `group` in devvm.toml, or the tag devvm:group",
            ));
        };
        let owner = Label::from_tail(arn.as_str()).expect("an ARN is visible text");
        self.grant_login(self.store.write().await?, group, owner, LoginOrigin::Aws(arn)).await
    }

    /// Whether a login was made by an identity that its group no longer lists.
    pub fn is_unmapped(&self, login: &LoginRecord) -> bool {
        login.origin.aws_arn().is_some_and(|arn| !self.lists(&login.group, arn))
    }

    fn lists(&self, group: &GroupName, arn: &Arn) -> bool {
        let settings = self.settings();
        settings
            .groups
            .get(group)
            .is_some_and(|group| group.aws_identities.iter().any(|it| it.admits(arn)))
    }

    fn check_aws_is_on(&self) -> Result<()> {
        let settings = self.settings();
        if settings.aws.is_some()
            || settings.groups.values().any(|it| !it.aws_identities.is_empty())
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

async fn check_unspent(tx: &mut Reader, challenge: &str) -> Result<()> {
    match tx.is_spent(challenge).await? {
        true => Err(Refusal::new(Code::BadChallenge, "the challenge has been used already", AGAIN)),
        false => Ok(()),
    }
}

fn unverified(why: Unverified) -> Refusal {
    match why {
        Unverified::Refused(said) => Refusal::new(
            Code::BadAwsToken,
            format_args!("STS does not take the token: {said}"),
            "the credentials are wrong or have expired, or the token was made for another server or \
             challenge; with --exec, give {audience} as the cluster's name",
        ),
        Unverified::Unasked(why) => Refusal::new(
            Code::StsFailed,
            format_args!("the server got no word from STS at {why}"),
            "try again; the server needs a route to STS, such as a NAT gateway or `sts_endpoint`",
        ),
    }
}
