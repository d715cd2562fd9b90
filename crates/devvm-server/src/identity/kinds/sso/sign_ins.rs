//! Logging in a person who has signed in, and keeping what their identity provider said.

use std::sync::Arc;

use devvm_protocol::Code;
use devvm_protocol::message::LoginGrant;
use jiff::SignedDuration;

use crate::audit::{Action, Entry};
use crate::identity::access::Access;
use crate::identity::logins::Newcomer;
use crate::identity::oidc::Provider;
use crate::identity::proofs::SignedIn;
use crate::identity::rules::{Candidate, provider_with};
use crate::model::{Actor, Claims, LoginOrigin, LoginRecord, Refusal, Result, Somebody};
use crate::settings::{GRACE, Purpose};
use crate::store::{self, PersonId, PersonKind, SignIn, Writer};

impl Access {
    /// This also ends a suspension by the provider, for all of the person's logins.
    pub(crate) async fn log_in_person(
        &self,
        signed_in: &SignedIn,
    ) -> Result<(LoginGrant, PersonId)> {
        let SignedIn {
            identity, actor, ..
        } = signed_in;
        let claims = &identity.claims;
        let owner = claims.name();
        let origin = LoginOrigin::Sso {
            claims: claims.clone(),
            refused_at: None,
        };
        let known_by = format!("{} {}", claims.issuer(), claims.subject());

        let mut writer = self.store.write().await?;
        let person = self
            .person_known_by(&mut writer, PersonKind::Sso, &known_by, &owner)
            .await?;
        let candidate = Candidate {
            origin: &origin,
            name: &owner,
            person_id: Some(&person.id),
        };
        let group = self.group_for(candidate, signed_in.wanted_group.as_ref())?;
        let refresh_token = signed_in
            .refresh_token
            .as_ref()
            .ok_or_else(no_refresh_token)?;
        let sign_in = SignIn {
            person_id: person.id.clone(),
            identity: identity.clone(),
            refresh_token: Some(self.sealer().seal(person.id.as_str(), refresh_token)),
            refused_at: None,
            next_check_at: Some(self.clock.now() + self.recheck_every(claims)),
            refreshing_on: None,
            trouble: None,
        };
        self.save_with_name(&mut writer, actor, &sign_in).await?;
        let newcomer = Newcomer {
            origin,
            owner,
            person_id: Some(person.id.clone()),
        };
        let grant = self
            .grant_login(&mut writer, actor, &group, newcomer)
            .await?;
        writer.commit().await?;
        Ok((grant, person.id))
    }

    /// Whether the login's VMs are to lapse, at this reading of the lease clock.
    pub(crate) fn is_past_grace(&self, login: &LoginRecord, reading: SignedDuration) -> bool {
        let provider = login
            .origin
            .claims()
            .and_then(|it| self.provider_of_person(it));
        let grace = provider.map_or(GRACE, |it| it.settings.grace).0;
        login
            .suspended_on
            .is_some_and(|began| began + grace <= reading)
            && !self.is_vouched_for(login)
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
        let entry = Entry::of_person(Action::RenamePerson, &Somebody::Person(person));
        entry
            .detail(detail)
            .record(writer, actor, self.clock.now())
            .await
    }

    pub(in crate::identity) fn provider_of_person(&self, claims: &Claims) -> Option<Arc<Provider>> {
        let settings = self.policy.settings();
        let (name, _) = provider_with(&settings, Purpose::People, claims)?;
        Some(self.oidc.providers.get(&settings, name))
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
