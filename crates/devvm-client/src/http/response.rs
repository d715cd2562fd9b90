//! Reading a response from a server that may send anything.

use std::error::Error;

use jiff::Timestamp;
use reqwest::Response;
use reqwest::header::{DATE, HeaderMap};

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
    let parser = jiff::fmt::rfc2822::DateTimeParser::new();
    parser.parse_timestamp(headers.get(DATE)?.as_bytes()).ok()
}

/// The innermost cause of a library's error. The outer ones often only repeat the URL.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&cause| cause.source());
    chain.last().unwrap_or(error).to_string()
}
