//! A CI job's own ID token in place of a service key.

use std::sync::Arc;

use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::IdTokenLogin;
use devvm_protocol::{Code, IdToken};

use super::providers::{Providers, failed};
use crate::clock::Clock;
use crate::identity::logins::Logins;
use crate::identity::oidc::unchecked_claims;
use crate::identity::proofs::Authenticated;
use crate::identity::rules::Identity;
use crate::model::{Actor, Claims, LoginOrigin, Policy, Refusal, Result, Who};
use crate::settings::{ProviderName, Purpose, Settings};
use crate::store::Store;

/// A CI job whose ID token has passed its checks. No group need admit it.
pub struct JobCaller {
    claims: Claims,
    actor: Actor,
}

impl Authenticated for JobCaller {
    fn actor(&self) -> &Actor {
        &self.actor
    }
}

pub struct IdTokenLogins {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) clock: Clock,
    pub(in crate::identity) logins: Logins,
    pub(in crate::identity) providers: Arc<Providers>,
}

impl IdTokenLogins {
    /// A token serves until it expires, since a job may need it for several guests or groups.
    pub async fn authenticate(&self, caller: &Actor, token: &IdToken) -> Result<JobCaller> {
        let settings = self.policy.settings();
        let provider = self
            .providers
            .get(&settings, provider_named_by(&settings, token)?);
        let _permit = self.providers.permit()?;
        let claims = provider.check_job_token(token, self.clock.now()).await;
        let claims = claims.map_err(|error| failed(&provider, error))?;
        Ok(JobCaller {
            actor: caller.known_as(Who::Oidc(provider.name.clone(), claims.job_name())),
            claims,
        })
    }

    pub async fn log_in(&self, job: &JobCaller, request: &IdTokenLogin) -> Result<LoginGrant> {
        let (origin, name) = (
            LoginOrigin::IdToken(job.claims.clone()),
            job.claims.job_name(),
        );
        let identity = Identity::new(&origin, &name, None);
        let group = identity.choose_group(request.group.as_ref(), &self.policy)?;
        let mut writer = self.store.write().await?;
        let grant = self
            .logins
            .grant(
                &mut writer,
                &job.actor,
                &group,
                identity,
                request.computer.as_ref(),
            )
            .await?;
        writer.commit().await?;
        Ok(grant)
    }
}

/// The provider in server.toml that is to check the token.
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
