//! From the `Authorization` header to a proof value. A route that takes one as an argument runs
//! only if the check has passed.

use std::str::FromStr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use devvm_protocol::{Announcement, Code, Invalid};

use super::caller::Caller;
use super::extract::SEE_DOCS;
use crate::app::Registry;
use crate::identity::{Admission, Developer, EnrolledVm, IdentityServices, LoginToEnd, ValidKey};
use crate::model::{Actor, Admin, Refusal, Result};

/// The text of `Authorization: Bearer`.
pub struct Bearer(String);

impl Bearer {
    pub fn parse<T: FromStr<Err = Invalid>>(&self) -> Result<T> {
        self.0
            .parse()
            .map_err(|error| Refusal::new(Code::BadCredential, error, SEE_DOCS))
    }
}

impl<S: Sync> FromRequestParts<S> for Bearer {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let header = parts
            .headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok());
        match header.and_then(|value| value.split_once(' ')) {
            Some((scheme, text)) if scheme.eq_ignore_ascii_case("bearer") => Ok(Self(text.into())),
            _ => Err(Refusal::new(
                Code::BadCredential,
                "the request has no credential",
                "send one as `Authorization: Bearer …`",
            )),
        }
    }
}

async fn valid_key(
    identity: &IdentityServices,
    caller: &Actor,
    bearer: Bearer,
) -> Result<ValidKey> {
    identity.keys.authenticate(caller, &bearer.parse()?).await
}

async fn developer(
    identity: &IdentityServices,
    caller: &Actor,
    bearer: Bearer,
) -> Result<Developer> {
    identity.logins.authenticate(caller, &bearer.parse()?).await
}

async fn login_to_end(
    identity: &IdentityServices,
    caller: &Actor,
    bearer: Bearer,
) -> Result<LoginToEnd> {
    identity
        .logins
        .authenticate_to_end(caller, &bearer.parse()?)
        .await
}

async fn enrolled_vm(
    identity: &IdentityServices,
    caller: &Actor,
    bearer: Bearer,
) -> Result<EnrolledVm> {
    identity
        .vm_tokens
        .authenticate(caller, &bearer.parse()?)
        .await
}

/// A service key is tried last, since an imported one can be any text.
async fn admission(
    identity: &IdentityServices,
    caller: &Actor,
    bearer: Bearer,
) -> Result<Admission> {
    if let Ok(pass) = bearer.parse() {
        return identity.tickets.authenticate(caller, &pass).await;
    }
    if let Ok(login) = bearer.parse() {
        return identity
            .logins
            .authenticate(caller, &login)
            .await
            .map(Admission::Login);
    }
    valid_key(identity, caller, bearer)
        .await
        .map(Admission::Key)
}

/// While the CA is being replaced, notes which pins the client with this `id` says that it has.
pub async fn note_pins(registry: &Registry, id: &str, headers: &HeaderMap) {
    if let Some(Ok(text)) = headers.get(Announcement::PINS_HEADER).map(|it| it.to_str()) {
        let pins: Vec<_> = text.split(',').flat_map(str::parse).collect();
        registry.ca_rotation.note_pins(id, &pins).await;
    }
}

/// `$id` is for a client that stores the server's pins, and gives the id to note them under.
macro_rules! extract_with {
    ($proof:ty, $check:ident $(, $id:expr)?) => {
        impl FromRequestParts<Arc<Registry>> for $proof {
            type Rejection = Refusal;

            async fn from_request_parts(
                parts: &mut Parts,
                registry: &Arc<Registry>,
            ) -> Result<Self> {
                let bearer = Bearer::from_request_parts(parts, registry).await?;
                let caller = Caller::of(parts);
                let proof = $check(&registry.identity, caller.actor(), bearer).await?;
                $(
                    let id: fn(&Self) -> &str = $id;
                    note_pins(registry, id(&proof), &parts.headers).await;
                )?
                Ok(caller.proved(proof))
            }
        }
    };
}

extract_with!(ValidKey, valid_key);
extract_with!(Developer, developer, |developer| developer
    .login()
    .id
    .as_str());
extract_with!(LoginToEnd, login_to_end);
extract_with!(EnrolledVm, enrolled_vm, |guest| guest
    .record()
    .vm
    .id
    .as_str());
extract_with!(Admission, admission);

impl FromRequestParts<Arc<Registry>> for Admin {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, registry: &Arc<Registry>) -> Result<Self> {
        let developer = Developer::from_request_parts(parts, registry).await?;
        developer.as_admin(&registry.settings(), registry.clock.now())
    }
}
