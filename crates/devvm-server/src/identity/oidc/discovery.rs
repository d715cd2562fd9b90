//! A provider's discovery document, which says where its endpoints are.

use std::sync::Arc;
use std::time::{Duration, Instant};

use url::Url;

use super::cache::Document;
use super::error::{Error, Result};
use super::provider::Provider;

const LIFE: Duration = Duration::from_secs(600);

impl Provider {
    pub(super) async fn document(&self) -> Result<Arc<Document>> {
        let cached = self.discovery.cached().clone();
        match cached {
            Some((fetched_at, document)) if fetched_at.elapsed() < LIFE => Ok(document),
            _ => self.fetch_document().await,
        }
    }

    pub(super) async fn fetch_document(&self) -> Result<Arc<Document>> {
        let issuer = &self.settings.issuer;
        let url = format!("{issuer}/.well-known/openid-configuration");
        let url = url.parse().expect("an issuer is a URL");
        let document: Document = self.http.get(&url, "its discovery document").await?;
        if !issuer.is(&document.issuer) {
            return Err(Error::unavailable(format!(
                "calls itself {:.200}, and not {issuer}",
                document.issuer
            )));
        }
        let document = Arc::new(document);
        *self.discovery.cached() = Some((Instant::now(), document.clone()));
        Ok(document)
    }

    /// Checks an address that the provider has given as `name`.
    pub(super) fn address(&self, given: Option<&String>, name: &str) -> Result<Url> {
        let Some(given) = given else {
            return Err(Error::unavailable(format!("has no {name}")));
        };
        let url = Url::parse(given)
            .ok()
            .filter(|url| self.settings.issuer.may_name(url));
        url.ok_or_else(|| Error::unavailable(format!("has a {name} that is not an https URL")))
    }
}
