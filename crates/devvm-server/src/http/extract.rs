//! From a request's path and body to checked types, or to a refusal.

use std::str::FromStr;
use std::sync::Arc;

use axum::body::{Bytes, HttpBody, to_bytes};
use axum::extract::{FromRequest, FromRequestParts, Path, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use devvm_protocol::message::BODY_LIMIT;
use devvm_protocol::{Code, Invalid};
use serde::de::DeserializeOwned;
use utoipa_axum::router::OpenApiRouter;

use super::listener::{Peer, REQUEST_TIME};
use crate::app::Registry;
use crate::model::{Refusal, Result};

pub const SEE_DOCS: &str = "send what devvm's API reference describes for this route";
const ID_FORM: &str = "an id is its group's prefix and 16 lowercase hex digits";

pub type Shared = State<Arc<Registry>>;

/// The one parameter of a route's path.
pub struct Segment<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err = Invalid>> FromRequestParts<S> for Segment<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let Path((name, text)) = Path::<Vec<(String, String)>>::from_request_parts(parts, state)
            .await
            .map(|Path(mut pairs)| Path(pairs.pop().unwrap_or_default()))
            .map_err(|error| Refusal::new(Code::InvalidRequest, error, SEE_DOCS))?;
        text.parse()
            .map(Self)
            .map_err(|error| bad_field(&name, error))
    }
}

/// What follows the path's `?`.
pub struct QueryString<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for QueryString<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = parts.uri.query().unwrap_or_default();
        parse_form(query.as_bytes()).map(Self)
    }
}

/// A JSON body, within the limits of size and time.
pub struct Body<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        parse(json(&read(request).await?)?).map(Self)
    }
}

/// The same, or a form as `curl -d` sends it.
pub struct FormOrBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for FormOrBody<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let kind = request
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let is_json =
            kind.is_some_and(|kind| kind.to_ascii_lowercase().starts_with("application/json"));
        let bytes = read(request).await?;
        if is_json {
            return parse(json(&bytes)?).map(Self);
        }
        parse_form(&bytes).map(Self)
    }
}

async fn read(request: Request) -> Result<Bytes> {
    let late = |_| {
        let detail = format!("the whole request did not arrive within {REQUEST_TIME:?}");
        Refusal::new(Code::RequestTimeout, detail, "send it again")
    };
    let deadline = request
        .extensions()
        .get::<Peer>()
        .expect("the listener adds it")
        .deadline();
    let body = tokio::time::timeout_at(deadline, to_bytes(request.into_body(), BODY_LIMIT));
    body.await.map_err(late)?.map_err(|_| too_large())
}

fn json(bytes: &[u8]) -> Result<serde_json::Value> {
    serde_json::from_slice(bytes).map_err(|error| {
        Refusal::new(
            Code::InvalidRequest,
            format_args!("the body is not JSON: {error}"),
            SEE_DOCS,
        )
    })
}

fn parse_form<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    parse(serde_urlencoded::Deserializer::new(form_urlencoded::parse(
        bytes,
    )))
}

fn parse<'de, T: DeserializeOwned>(fields: impl serde::Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(fields)
        .map_err(|error| bad_field(&error.path().to_string(), error.inner()))
}

/// Refuses a body that is announced as too large, before any of it is read.
pub fn check_size(request: &Request) -> Result<()> {
    if request.body().size_hint().lower() > BODY_LIMIT as u64 {
        Err(too_large())
    } else {
        Ok(())
    }
}

fn too_large() -> Refusal {
    let detail = format!(
        "the request's body is over the limit of {} KiB",
        BODY_LIMIT / 1024
    );
    Refusal::new(Code::BodyTooLarge, detail, SEE_DOCS)
}

fn bad_field(name: &str, why: impl std::fmt::Display) -> Refusal {
    match name {
        "id" => Refusal::new(Code::InvalidId, why, ID_FORM),
        "public_key" => Refusal::new(Code::InvalidPublicKey, why, "send the text of minion.pub"),
        "token" => Refusal::new(
            Code::BadAwsToken,
            why,
            "send a token such as `aws eks get-token` makes",
        ),
        "id_token" => Refusal::new(
            Code::BadIdToken,
            why,
            "send the whole token, and nothing else",
        ),
        // Not quoted: the value may be a key with a slip in it.
        "key" => Refusal::new(
            Code::BadCredential,
            "`key` is not a whole service key",
            "send the group's service key",
        ),
        "." => Refusal::new(Code::InvalidRequest, why, SEE_DOCS),
        _ => Refusal::new(
            Code::InvalidRequest,
            format_args!("`{name}`: {why}"),
            SEE_DOCS,
        ),
    }
}

/// Some routes, with their part of the OpenAPI document.
pub type Routes = OpenApiRouter<Arc<Registry>>;
