//! Reading a response from a server that may send anything.

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use reqwest::Response;
use reqwest::header::{DATE, HeaderMap, HeaderName, RETRY_AFTER};

/// The whole body, or `None` as soon as it has more than `limit` bytes.
pub async fn read_body(response: &mut Response, limit: usize) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// When a response was sent, by its sender's clock.
pub fn date_of(headers: &HeaderMap) -> Option<Timestamp> {
    time_in(headers, DATE)
}

/// How long a response asks us to wait. The header has either seconds or a time.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    if let Ok(seconds) = headers.get(RETRY_AFTER)?.to_str().ok()?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let now = date_of(headers).unwrap_or_else(Timestamp::now);
    time_in(headers, RETRY_AFTER)?
        .duration_since(now)
        .try_into()
        .ok()
}

fn time_in(headers: &HeaderMap, name: HeaderName) -> Option<Timestamp> {
    let parser = jiff::fmt::rfc2822::DateTimeParser::new();
    parser.parse_timestamp(headers.get(name)?.as_bytes()).ok()
}

/// The innermost cause of a library's error. The outer ones often only repeat the URL.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&cause| cause.source());
    chain.last().unwrap_or(error).to_string()
}
