//! Who sent a request, as far as is known so far.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;

use crate::identity::Authenticated;
use crate::model::Actor;

/// The envelope gives each request one. Whatever checks the credential notes the result here, so
/// that a later refusal, even of a malformed body, goes into the audit trail under the right name.
#[derive(Clone)]
pub struct Caller {
    stranger: Actor,
    authenticated: Arc<OnceLock<Actor>>,
}

impl Caller {
    pub fn new(stranger: Actor) -> Self {
        Self {
            stranger,
            authenticated: Arc::default(),
        }
    }

    pub fn of(request: &Parts) -> Self {
        request
            .extensions
            .get::<Self>()
            .expect("the envelope adds it")
            .clone()
    }

    pub fn actor(&self) -> &Actor {
        self.authenticated.get().unwrap_or(&self.stranger)
    }

    /// Notes who has shown this proof, and hands it back.
    pub fn proved<P: Authenticated>(&self, proof: P) -> P {
        self.authenticated.get_or_init(|| proof.actor().clone());
        proof
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(Self::of(parts))
    }
}
