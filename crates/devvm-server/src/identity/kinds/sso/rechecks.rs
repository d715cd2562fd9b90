//! Asking each person's identity provider, again and again, whether their sign-in still holds.
//!
//! A provider may end a session whose refresh token it sees twice. So a server first notes that it
//! is refreshing, which keeps the others away, and stores the new token before it does anything else.

use std::sync::Arc;
use std::time::Duration;

use backon::{ConstantBuilder, Retryable};
use jiff::SignedDuration;

use super::sign_ins::SignIns;
use crate::ca::Sealer;
use crate::identity::oidc::Provider;
use crate::model::{Actor, OwnerId, PersonClaims, PersonId, Result, VmRecord};
use crate::store::{self, Reader, SignIn, lease_clock};

/// After this, the server that began a refresh is taken to have died. Its calls end far sooner.
const LONGEST_REFRESH: SignedDuration = SignedDuration::from_mins(3);
/// While a provider gives no answer, it is asked at least this often.
const RETRY_EVERY: SignedDuration = SignedDuration::from_mins(1);

pub(in crate::identity) const RECHECKS_AT_ONCE: u32 = 8;

/// What a provider has answered to a refresh.
enum Recheck {
    Holds(PersonClaims),
    Refused,
    /// With the reason.
    NoAnswer(String),
}

impl SignIns {
    pub(crate) async fn due_rechecks(&self) -> Result<Vec<PersonId>> {
        let longest = self.policy.settings().longest_recheck().0;
        let now = self.clock.now();
        let mut reader = self.store.read_for_chore().await?;
        Ok(reader.due_sign_ins(now, now + longest).await?)
    }

    /// Does nothing if another server has got there first.
    /// A provider's failure is stored, and is not returned as an error.
    pub(crate) async fn recheck(&self, actor: &Actor, id: &PersonId) -> Result<()> {
        let permit = self.rechecks.clone().acquire_owned().await;
        let (sign_ins, actor, id) = (self.clone(), actor.clone(), id.clone());
        // In a task of its own, so that a server that is stopping does not drop a new token.
        let task = tokio::spawn(async move {
            let _permit = permit;
            let Some((mut sign_in, provider)) = sign_ins.begin_recheck(&id).await? else {
                return Ok(());
            };
            let result = sign_ins.ask(&provider, &mut sign_in).await?;
            sign_ins.end_recheck(&actor, sign_in, result).await
        });
        task.await.expect("a recheck does not panic")
    }

    /// Waits for the rechecks that are under way.
    pub async fn finish_rechecks(&self) {
        drop(self.rechecks.acquire_many(RECHECKS_AT_ONCE).await);
    }

    /// Sets the time of the next check. Returns what to refresh, if that is this server's to do.
    async fn begin_recheck(&self, id: &PersonId) -> Result<Option<(SignIn, Arc<Provider>)>> {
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

        sign_in.next_check_at = Some(next);
        if !needs_checks(&mut writer, &sign_in).await? {
            sign_in.next_check_at = None;
            sign_in.refresh_token = None;
        }
        let provider = self.provider_of_person(&sign_in.identity.claims);
        let provider = provider.filter(|_| sign_in.refresh_token.is_some());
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
            tracing::error!(
                person = id,
                "cannot open a refresh token, so its person must sign in again"
            );
            return Ok(Recheck::Refused);
        };
        let no_answer =
            |error| Recheck::NoAnswer(format!("the identity provider {} {error}", provider.name));
        let tokens = match provider.refresh(&token).await {
            Ok(tokens) => tokens,
            Err(error) if error.ends_the_sign_in() => {
                tracing::info!(person = id, provider = %provider.name, "the provider {error}");
                return Ok(Recheck::Refused);
            }
            Err(error) => return Ok(no_answer(error)),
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
        Ok(identity.await.map_or_else(no_answer, Recheck::Holds))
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

    async fn end_recheck(&self, actor: &Actor, mut sign_in: SignIn, result: Recheck) -> Result<()> {
        let mut writer = self.store.write().await?;
        if !is_still_current(&mut writer, &sign_in).await? {
            return Ok(());
        }
        let now = self.clock.now();
        let earlier_trouble = sign_in.trouble.take();
        sign_in.refreshing_on = None;
        match result {
            Recheck::Holds(identity) => sign_in.identity = identity,
            Recheck::Refused => {
                sign_in.refused_at = Some(now);
                sign_in.refresh_token = None;
            }
            Recheck::NoAnswer(cause) => {
                if earlier_trouble.is_none() {
                    tracing::warn!(person = %sign_in.person_id, cause, "cannot check a sign-in; trying again");
                }
                sign_in.next_check_at = sign_in.next_check_at.min(Some(now + RETRY_EVERY));
                sign_in.trouble = Some(cause);
            }
        }
        self.save_with_name(&mut writer, actor, &sign_in).await?;
        Ok(writer.commit().await?)
    }
}

/// Whether the person has anything that the provider's word could still change.
async fn needs_checks(reader: &mut Reader, sign_in: &SignIn) -> Result<bool> {
    let id = &sign_in.person_id;
    let vms = reader.records_of(&OwnerId::Person(id.clone())).await?;
    if sign_in.refresh_token.is_none() {
        return Ok(vms.iter().any(VmRecord::is_active));
    }
    let logins = reader.logins_of(id).await?;
    let has_login = logins
        .iter()
        .any(|it| it.logged_out_at.or(it.revoked_at).is_none());
    Ok(has_login || !vms.is_empty())
}

/// False once the person has signed in anew, which outdates whatever a refresh has found.
async fn is_still_current(reader: &mut Reader, sign_in: &SignIn) -> Result<bool> {
    let stored = reader.sign_in(&sign_in.person_id).await?;
    Ok(stored.is_some_and(|stored| stored.refresh_token == sign_in.refresh_token))
}
