//! A CI job's own ID token in place of a service key.

use devvm_protocol::message::LoginGrant;
use devvm_protocol::{Code, GroupName, IdToken};

use super::providers::failed;
use crate::identity::access::Access;
use crate::identity::logins::Newcomer;
use crate::identity::oidc::unchecked_claims;
use crate::identity::proofs::JobCaller;
use crate::identity::rules::Candidate;
use crate::model::{Actor, LoginOrigin, Refusal, Result, Who};
use crate::settings::{ProviderName, Purpose, Settings};

impl Access {
    /// A token serves until it expires, since a job may need it for several guests or groups.
    pub async fn job_caller(&self, caller: &Actor, token: &IdToken) -> Result<JobCaller> {
        let settings = self.policy.settings();
        let provider = self
            .oidc
            .providers
            .get(&settings, provider_named_by(&settings, token)?);
        let _permit = self.oidc.permit()?;
        let claims = provider.check_job_token(token, self.clock.now()).await;
        let claims = claims.map_err(|error| failed(&provider, error))?;
        Ok(JobCaller {
            actor: caller.known_as(Who::Oidc(provider.name.clone(), claims.job_name())),
            claims,
        })
    }

    pub async fn log_in_job(
        &self,
        job: &JobCaller,
        wanted: Option<&GroupName>,
    ) -> Result<LoginGrant> {
        let newcomer = Newcomer {
            origin: LoginOrigin::IdToken(job.claims.clone()),
            owner: job.claims.job_name(),
            person_id: None,
        };
        let candidate = Candidate {
            origin: &newcomer.origin,
            name: &newcomer.owner,
            person_id: None,
        };
        let group = self.group_for(candidate, wanted)?;
        let mut writer = self.store.write().await?;
        let grant = self
            .grant_login(&mut writer, &job.actor, &group, newcomer)
            .await?;
        writer.commit().await?;
        Ok(grant)
    }
}

/// The one in server.toml that is to check the token.
fn provider_named_by<'a>(settings: &'a Settings, token: &IdToken) -> Result<&'a ProviderName> {
    let mut providers: Vec<_> = settings.providers_for(Purpose::Jobs).collect();
    if providers.is_empty() {
        return Err(Refusal::new(
            Code::OidcIsOff,
            "this server takes no ID tokens",
            "use a service key; or its operator can add [oidc.NAME] to server.toml, with `issuer` and `audience`",
        ));
    }
    let claims = unchecked_claims(token).ok_or_else(|| {
        let hint = "give the whole token, as its issuer gave it";
        Refusal::new(
            Code::BadIdToken,
            "the ID token has no claims that can be read",
            hint,
        )
    })?;
    providers.retain(|(_, provider)| provider.issuer.is(claims.issuer()));
    // If none has the token's audience, the check says so.
    providers.sort_by_key(|(_, provider)| !claims.has("aud", provider.audience()));
    let (name, _) = providers.first().ok_or_else(|| {
        Refusal::new(
            Code::BadIdToken,
            format_args!(
                "this server takes no ID tokens from the issuer {:?}",
                claims.issuer()
            ),
            "its operator can add [oidc.NAME] to server.toml, with that `issuer` and an `audience`",
        )
    })?;
    Ok(name)
}
