//! The page's session cookie, and the guards against a form that another site has sent.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::header::{self, HeaderValue};
use axum::http::request::Parts;
use cookie::{Cookie, SameSite};
use devvm_protocol::{Code, Digest, PageToken};

use crate::app::Registry;
use crate::http::caller::Caller;
use crate::identity::{SESSION_LIFE, Visitor, not_signed_in};
use crate::model::{Refusal, Result};

/// With this prefix, a browser takes it only from this very host, over TLS.
const COOKIE: &str = "__Host-devvm";

pub struct PageSession {
    pub visitor: Visitor,
    pub token: PageToken,
}

impl PageSession {
    /// What each form of this session carries. No other site can read or guess it.
    pub fn form_token(&self) -> String {
        Digest::of(format!("form {}", self.token.expose())).to_string()
    }

    pub fn check_form_token(&self, sent: &str) -> Result<()> {
        if sent != self.form_token() {
            return Err(not_our_form(
                "that form is not from this session of the page",
            ));
        }
        Ok(())
    }
}

impl FromRequestParts<Arc<Registry>> for PageSession {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, registry: &Arc<Registry>) -> Result<Self> {
        let token = token_in_cookie(parts).ok_or_else(|| not_signed_in("you are not signed in"))?;
        let caller = Caller::of(parts);
        let visitor = caller.proved(
            registry
                .identity
                .page_sessions
                .authenticate(caller.actor(), &token)
                .await?,
        );
        if parts.method == Method::POST && is_from_another_site(parts) {
            return Err(not_our_form("another site sent that form"));
        }
        Ok(Self { visitor, token })
    }
}

/// The `Set-Cookie` for a session, or for its end.
pub fn session_cookie(session: Option<&PageToken>) -> [(header::HeaderName, HeaderValue); 1] {
    let life = cookie::time::Duration::seconds(session.map_or(0, |_| SESSION_LIFE.as_secs()));
    let cookie = Cookie::build((COOKIE, session.map_or("", PageToken::expose)));
    let cookie = cookie
        .path("/")
        .secure(true)
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(life);
    [(
        header::SET_COOKIE,
        cookie.to_string().parse().expect("a token is plain text"),
    )]
}

fn token_in_cookie(parts: &Parts) -> Option<PageToken> {
    let lines = parts.headers.get_all(header::COOKIE).iter();
    let lines = lines.filter_map(|line| line.to_str().ok());
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    let ours = cookies.find(|cookie| cookie.name() == COOKIE)?;
    ours.value().parse().ok()
}

/// By the browser's own word. It sends the cookie from a neighbouring host name too.
fn is_from_another_site(parts: &Parts) -> bool {
    let text = |name| {
        parts
            .headers
            .get(name)
            .and_then(|value| value.to_str().ok())
    };
    let own_origin = format!("https://{}", text("host").unwrap_or_default());
    // Under our referrer policy, a browser gives `null` as the origin of our own forms.
    text("sec-fetch-site").is_some_and(|site| site != "same-origin")
        || text("origin").is_some_and(|origin| origin != "null" && origin != own_origin)
}

fn not_our_form(detail: &str) -> Refusal {
    let hint = "nothing was changed; if you meant to do this, start again from the list of VMs";
    Refusal::new(Code::NotAllowed, detail, hint)
}
