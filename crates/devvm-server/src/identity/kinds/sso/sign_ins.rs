//! Logging in a person who has signed in, and keeping what their identity provider said.

use std::sync::Arc;

use devvm_protocol::Code;
use devvm_protocol::message::LoginGrant;
use jiff::SignedDuration;
use tokio::sync::Semaphore;

use super::flows::SignedIn;
use crate::audit::{Action, AuditEntry};
use crate::ca::{LiveAuthorities, Sealer};
use crate::clock::Clock;
use crate::identity::kinds::providers::Providers;
use crate::identity::logins::Logins;
use crate::identity::oidc::Provider;
use crate::identity::people::People;
use crate::identity::rules::Identity;
use crate::model::{Actor, Claims, LoginOrigin, Owner, PersonId, Policy, Refusal, Result};
use crate::settings::Purpose;
use crate::store::{self, SignIn, Store, Writer};

#[derive(Clone)]
pub struct SignIns {
    pub(in crate::identity) store: Arc<Store>,
    pub(in crate::identity) policy: Policy,
    pub(in crate::identity) authorities: LiveAuthorities,
    pub(in crate::identity) clock: Clock,
    pub(in crate::identity) people: People,
    pub(in crate::identity) logins: Logins,
    pub(in crate::identity) providers: Arc<Providers>,
    pub(in crate::identity) rechecks: Arc<Semaphore>,
}

impl SignIns {
    /// This also ends a suspension by the provider or by age, for all of the person's logins.
    pub(crate) async fn log_in(&self, signed_in: &SignedIn) -> Result<(LoginGrant, PersonId)> {
        let SignedIn {
            identity, actor, ..
        } = signed_in;
        let claims = &identity.claims;
        let owner = claims.name();
        let origin = LoginOrigin::Sso(claims.clone());
        let now = self.clock.now();

        let mut writer = self.store.write().await?;
        let person = self
            .people
            .find_or_add_for_sign_in(&mut writer, actor, claims)
            .await?;
        let who = Identity::new(&origin, &owner, Some(&person.id));
        let group = who.choose_group(signed_in.wanted_group.as_ref(), &self.policy)?;
        let refresh_token = signed_in
            .refresh_token
            .as_ref()
            .ok_or_else(no_refresh_token)?;
        let sign_in = SignIn {
            person_id: person.id.clone(),
            identity: identity.clone(),
            refresh_token: Some(
                Sealer::of(&self.authorities.get()).seal(person.id.as_str(), refresh_token),
            ),
            refused_at: None,
            vouched_at: Some(now),
            has_expired: false,
            next_check_at: Some(now + self.recheck_every(claims)),
            refreshing_on: None,
            trouble: None,
            doubts: 0,
            doubted_at: None,
        };
        self.save_with_name(&mut writer, actor, &sign_in).await?;
        writer.mark_signed_in(&person.id, now).await?;
        self.people
            .take_in_key_holder(&mut writer, actor, &person.id, claims)
            .await?;
        let computer = signed_in.computer.as_ref();
        let grant = self
            .logins
            .grant(&mut writer, actor, &group, who, computer)
            .await?;
        writer.commit().await?;
        Ok((grant, person.id))
    }

    /// The person's name follows their claims.
    pub(in crate::identity) async fn save_with_name(
        &self,
        writer: &mut Writer,
        actor: &Actor,
        sign_in: &SignIn,
    ) -> Result<()> {
        writer.save_sign_in(sign_in).await?;
        let person = writer.person(&sign_in.person_id).await?;
        let mut person = person.ok_or(store::Error::Missing("person"))?;
        let name = sign_in.identity.claims.name();
        if name == person.name {
            return Ok(());
        }
        writer.rename_person(&person.id, &name).await?;
        let detail = format!("person {}, who was {}", person.id, person.name);
        person.name = name;
        let entry = AuditEntry::of_person(Action::RenamePerson, &Owner::Person(person));
        entry
            .detail(detail)
            .record(writer, actor, self.clock.now())
            .await
    }

    pub(in crate::identity) fn provider_of_person(&self, claims: &Claims) -> Option<Arc<Provider>> {
        let settings = self.policy.settings();
        let (name, _) = claims.provider(&settings, Purpose::People)?;
        Some(self.providers.get(&settings, name))
    }

    pub(in crate::identity) fn recheck_every(&self, claims: &Claims) -> SignedDuration {
        let provider = self.provider_of_person(claims);
        let longest = || self.policy.settings().longest_recheck();
        provider
            .map_or_else(longest, |it| it.settings.recheck_every)
            .0
    }
}

fn no_refresh_token() -> Refusal {
    Refusal::new(
        Code::SignInRefused,
        "the identity provider gave no refresh token, so the server could not tell when you leave",
        "the operator must allow the client refresh tokens, and the scope offline_access",
    )
}
