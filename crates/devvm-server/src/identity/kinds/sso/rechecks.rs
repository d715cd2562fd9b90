//! Asking each person's identity provider, again and again, whether their sign-in still holds.
//!
//! A provider may end a session whose refresh token it sees twice. So a server first notes that it
//! is refreshing, which keeps the others away, and stores the new token before it does anything else.

use std::sync::Arc;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use jiff::SignedDuration;

use super::sign_ins::SignIns;
use super::verdict::{Fault, note_failure};
use crate::ca::Sealer;
use crate::identity::kinds::providers::client_settings;
use crate::identity::oidc::{self, Provider};
use crate::model::{Actor, OwnerId, PersonClaims, PersonId, Result, VmRecord};
use crate::settings::Purpose;
use crate::store::{self, Reader, SignIn, lease_clock};

/// After this, the server that began a refresh is taken to have died. Its calls end far sooner.
const LONGEST_REFRESH: SignedDuration = SignedDuration::from_mins(3);
/// How long a provider is left alone after an outage, unless it names a time.
const PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

pub const RECHECKS_AT_ONCE: u32 = 8;

/// What has come of a refresh.
enum Recheck {
    Holds(PersonClaims),
    /// With the reason.
    Fails(Fault, String),
}

impl SignIns {
    /// The issuers that are not to be asked now.
    pub(crate) fn paused_issuers(&self) -> Vec<String> {
        let settings = self.policy.settings();
        let is_paused = |name| {
            self.providers
                .get(&settings, name)
                .pace
                .is_paused(self.clock.instant())
        };
        let paused = settings
            .providers_for(Purpose::People)
            .filter(|(name, _)| is_paused(name));
        paused.map(|(_, it)| it.issuer.to_string()).collect()
    }

    pub(crate) async fn due_rechecks(&self, paused_issuers: &[String]) -> Result<Vec<PersonId>> {
        let longest = self.policy.settings().longest_recheck().0;
        let now = self.clock.now();
        let mut reader = self.store.read_for_chore().await?;
        Ok(reader
            .due_sign_ins(now, now + longest, paused_issuers)
            .await?)
    }

    /// Does nothing if another server has got there first.
    /// A provider's failure is stored, and is not returned as an error.
    pub(crate) async fn recheck(&self, actor: &Actor, id: &PersonId) -> Result<()> {
        let permit = self.rechecks.clone().acquire_owned().await;
        let (sign_ins, actor, id) = (self.clone(), actor.clone(), id.clone());
        // In a task of its own, so that a server that is stopping does not drop a new token.
        let task = tokio::spawn(async move {
            let _permit = permit;
            let Some((mut sign_in, provider)) = sign_ins.begin_recheck(&actor, &id).await? else {
                return Ok(());
            };
            let result = sign_ins.ask(&provider, &mut sign_in).await?;
            sign_ins
                .end_recheck(&actor, &provider, sign_in, result)
                .await
        });
        task.await.expect("a recheck does not panic")
    }

    /// Waits for the rechecks that are under way.
    pub async fn finish_rechecks(&self) {
        drop(self.rechecks.acquire_many(RECHECKS_AT_ONCE).await);
    }

    /// Sets the time of the next check. Returns what to refresh, if that is this server's to do.
    async fn begin_recheck(
        &self,
        actor: &Actor,
        id: &PersonId,
    ) -> Result<Option<(SignIn, Arc<Provider>)>> {
        let mut writer = self.store.write().await?;
        let mut sign_in = writer
            .sign_in(id)
            .await?
            .ok_or(store::Error::Missing("sign-in"))?;
        let clock = lease_clock::read(&mut writer, &self.clock).await?;
        let next = clock.read_at + self.recheck_every(&sign_in.identity.claims);
        let is_due = sign_in
            .next_check_at
            .is_some_and(|at| at <= clock.read_at || at > next);
        let is_taken = sign_in
            .refreshing_on
            .is_some_and(|began| clock.reading < began + LONGEST_REFRESH);
        if !is_due || is_taken {
            return Ok(None);
        }

        // A key that works must not come to depend on a sign-in that ended long ago.
        if sign_in.is_live() {
            let claims = &sign_in.identity.claims;
            self.people
                .take_in_key_holder(&mut writer, actor, id, claims)
                .await?;
        }
        sign_in.next_check_at = Some(next);
        if !needs_checks(&mut writer, &sign_in).await? {
            sign_in.next_check_at = None;
            // An expiry can be taken back, and the token is then needed again.
            if !has_login_key_or_vm(&mut writer, id).await? {
                sign_in.refresh_token = None;
            }
        }
        let provider = self.provider_of_person(&sign_in.identity.claims);
        let provider = provider.filter(|_| sign_in.refresh_token.is_some() && !sign_in.has_expired);
        sign_in.refreshing_on = provider.as_ref().map(|_| clock.reading);
        if provider.is_none() {
            sign_in.trouble = None;
        }
        writer.save_sign_in(&sign_in).await?;
        writer.commit().await?;
        Ok(provider.map(|provider| (sign_in, provider)))
    }

    /// A new refresh token is stored at once, and left in `sign_in`.
    async fn ask(&self, provider: &Provider, sign_in: &mut SignIn) -> Result<Recheck> {
        let id = sign_in.person_id.as_str();
        let sealed = sign_in.refresh_token.as_deref().unwrap_or_default();
        let Some(token) = Sealer::of(&self.authorities.get()).open(id, sealed) else {
            let why = "the refresh token is sealed under a CA that this server does not have";
            return Ok(Recheck::Fails(Fault::Ours, why.to_owned()));
        };
        let began_at = self.clock.now();
        let tokens = match provider.refresh(&token).await {
            Ok(tokens) => tokens,
            Err(error) => return Ok(self.failure(provider, &error)),
        };
        if let Some(new) = &tokens.refresh_token {
            let sealed = Sealer::of(&self.authorities.get()).seal(id, new);
            let store = || self.replace_token(sign_in, &sealed);
            store
                .retry(ConstantBuilder::new().with_delay(Duration::from_secs(5)))
                .await?;
            sign_in.refresh_token = Some(sealed);
        }
        let identity = provider.identify_again(&tokens, &sign_in.identity, self.clock.now());
        Ok(match identity.await {
            Ok(identity) => {
                provider.pace.note_pass(began_at);
                Recheck::Holds(identity)
            }
            Err(error) => self.failure(provider, &error),
        })
    }

    /// After an outage, nobody else of that provider is asked for a while.
    fn failure(&self, provider: &Provider, error: &oidc::Error) -> Recheck {
        let fault = Fault::of(error);
        let mut why = format!("the identity provider {} {error}", provider.name);
        match fault {
            Fault::Outage(asked) => {
                let usual = PAUSE.min(provider.settings.recheck_every.0.unsigned_abs());
                let pause = asked.unwrap_or(usual).min(LONGEST_PAUSE);
                provider.pace.pause_until(self.clock.instant() + pause);
            }
            Fault::Ours | Fault::Unclear => {
                why += &format!(
                    "; if that is so for everyone, check {}",
                    client_settings(&provider.name)
                );
            }
            Fault::SignInOver => {}
        }
        Recheck::Fails(fault, why)
    }

    async fn replace_token(&self, sign_in: &SignIn, sealed: &str) -> Result<()> {
        let mut writer = self.store.write().await?;
        if is_still_current(&mut writer, sign_in).await? {
            let refresh_token = Some(sealed.to_owned());
            writer
                .save_sign_in(&SignIn {
                    refresh_token,
                    ..sign_in.clone()
                })
                .await?;
        }
        Ok(writer.commit().await?)
    }

    async fn end_recheck(
        &self,
        actor: &Actor,
        provider: &Provider,
        mut sign_in: SignIn,
        result: Recheck,
    ) -> Result<()> {
        let mut writer = self.store.write().await?;
        if !is_still_current(&mut writer, &sign_in).await? {
            return Ok(());
        }
        let now = self.clock.now();
        sign_in.refreshing_on = None;
        match result {
            Recheck::Holds(identity) => {
                sign_in.identity = identity;
                sign_in.vouched_at = Some(now);
                (sign_in.refused_at, sign_in.trouble) = (None, None);
                (sign_in.doubts, sign_in.doubted_at) = (0, None);
            }
            Recheck::Fails(fault, cause) => note_failure(&mut sign_in, provider, fault, cause, now),
        }
        self.save_with_name(&mut writer, actor, &sign_in).await?;
        Ok(writer.commit().await?)
    }
}

/// Someone who has logged out is still checked, since they may be given a personal key.
async fn needs_checks(reader: &mut Reader, sign_in: &SignIn) -> Result<bool> {
    let id = &sign_in.person_id;
    if sign_in.refresh_token.is_none() || sign_in.has_expired {
        let vms = reader.records_of(&OwnerId::Person(id.clone())).await?;
        return Ok(vms.iter().any(VmRecord::is_active));
    }
    Ok(reader
        .person(id)
        .await?
        .is_some_and(|it| it.removed_at.is_none()))
}

async fn has_login_key_or_vm(reader: &mut Reader, id: &PersonId) -> Result<bool> {
    let logins = reader.logins_of(id).await?;
    Ok(logins
        .iter()
        .any(|it| it.logged_out_at.or(it.revoked_at).is_none())
        || !reader.keys_of(id).await?.is_empty()
        || !reader
            .records_of(&OwnerId::Person(id.clone()))
            .await?
            .is_empty())
}

/// False once the person has signed in anew, which outdates whatever a refresh has found.
async fn is_still_current(reader: &mut Reader, sign_in: &SignIn) -> Result<bool> {
    let stored = reader.sign_in(&sign_in.person_id).await?;
    Ok(stored.is_some_and(|stored| stored.refresh_token == sign_in.refresh_token))
}
