//! A refusal as its caller gets it: a status, and a problem document or a page.

use axum::Extension;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use devvm_protocol::{Code, Problem};

use super::page::{self, ForBrowser};
use crate::model::Refusal;

pub enum Audience {
    Program,
    /// A caller of the webhook recipe, who looks for salt-api's `success`.
    Hook,
    Browser(ForBrowser),
}

/// Only carries the refusal out to the envelope, which knows the request's id and calls `render`.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

pub fn render(refusal: Refusal, request_id: &str, audience: Audience, response: &mut Response) {
    let status = status(refusal.code);
    let is_partly_done = refusal.is_partly_done;
    let problem = Problem {
        title: status.canonical_reason().unwrap_or_default().to_owned(),
        status: status.as_u16(),
        code: refusal.code,
        detail: refusal.detail,
        hint: refusal.hint,
        request_id: request_id.to_owned(),
    };
    let mut document = serde_json::json!(problem);
    if let Audience::Hook = audience {
        document["success"] = false.into();
    }
    let (kind, body) = match audience {
        Audience::Browser(ForBrowser { list }) => (
            "text/html; charset=utf-8",
            page::refusal(&problem, is_partly_done, &list),
        ),
        Audience::Program | Audience::Hook => ("application/problem+json", document.to_string()),
    };
    *response.status_mut() = status;
    *response.body_mut() = body.into();

    let headers = response.headers_mut();
    headers.remove(CONTENT_LENGTH);
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    if status == StatusCode::UNAUTHORIZED {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if status == StatusCode::TOO_MANY_REQUESTS {
        // By then, each of the limits lets another request through.
        headers.insert(RETRY_AFTER, HeaderValue::from(5));
    }
}

pub fn status(code: Code) -> StatusCode {
    use Code::*;
    match code {
        BadCredential | UnknownKey | AnotherServersKey | KeyRetired | KeyRevoked | KeyExpired
        | KeyUsedUp | UnknownLogin | LoginEnded | LoginRevoked | UnknownVmToken | UnknownTicket
        | TicketExpired | TicketSpent | TicketVoid | BadAwsToken | BadChallenge | NotMapped
        | NotSignedIn | PersonRemoved | BadIdToken | BadFlow | SignInRefused | LoginSuspended => {
            StatusCode::UNAUTHORIZED
        }
        WrongGroup | UnknownGroup | IdOutsideGroup | NotYourVm | HookIsOff | AwsIsOff
        | KeyRejected | NotAllowed | OidcIsOff => StatusCode::FORBIDDEN,
        NoSuchRoute | UnknownVm | UnknownPerson | NoAgent | NoSaltInstaller => {
            StatusCode::NOT_FOUND
        }
        WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        IdTaken | QuotaExceeded | VmLapsed | AgentTooOld => StatusCode::CONFLICT,
        VmRemoved | MachineDestroyed => StatusCode::GONE,
        BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        InvalidRequest | InvalidId | InvalidPublicKey => StatusCode::UNPROCESSABLE_ENTITY,
        TooManyFailures | TooManyReports => StatusCode::TOO_MANY_REQUESTS,
        KeyStoreFailed | DatabaseFailed | StsFailed | MasterNotFound | ChoreStopped
        | ProviderFailed => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
