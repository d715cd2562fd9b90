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
use crate::ca::TrustedPins;
use crate::identity::{Access, Admission, EnrolledVm, KeyHolder, LeavingOwner, Owner};
use crate::model::{Actor, Refusal, Result};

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

async fn key_holder(access: &Access, caller: &Actor, bearer: Bearer) -> Result<KeyHolder> {
    access.key_holder(caller, &bearer.parse()?).await
}

async fn owner(access: &Access, caller: &Actor, bearer: Bearer) -> Result<Owner> {
    access.owner(caller, &bearer.parse()?).await
}

async fn leaving_owner(access: &Access, caller: &Actor, bearer: Bearer) -> Result<LeavingOwner> {
    access.owner_logging_out(caller, &bearer.parse()?).await
}

async fn enrolled_vm(access: &Access, caller: &Actor, bearer: Bearer) -> Result<EnrolledVm> {
    access.enrolled_vm(caller, &bearer.parse()?).await
}

/// A service key is tried last, since an imported one can be any text.
async fn admission(access: &Access, caller: &Actor, bearer: Bearer) -> Result<Admission> {
    if let Ok(pass) = bearer.parse() {
        return access.ticket_holder(caller, &pass).await;
    }
    if let Ok(login) = bearer.parse() {
        return access.owner(caller, &login).await.map(Admission::Login);
    }
    key_holder(access, caller, bearer).await.map(Admission::Key)
}

pub fn trusted_pins(headers: &HeaderMap) -> TrustedPins {
    let text = headers.get(Announcement::PINS_HEADER)?.to_str().ok()?;
    Some(text.split(',').flat_map(str::parse).collect())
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
                let proof = $check(&registry.access, caller.actor(), bearer).await?;
                $(
                    let id: fn(&Self) -> &str = $id;
                    registry.succession.note_pins(id(&proof), trusted_pins(&parts.headers)).await;
                )?
                Ok(caller.proved(proof))
            }
        }
    };
}

extract_with!(KeyHolder, key_holder);
extract_with!(Owner, owner, |owner| owner.login().id.as_str());
extract_with!(LeavingOwner, leaving_owner);
extract_with!(EnrolledVm, enrolled_vm, |guest| guest
    .record()
    .vm
    .id
    .as_str());
extract_with!(Admission, admission);
