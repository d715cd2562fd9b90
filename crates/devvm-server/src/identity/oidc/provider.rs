//! One identity provider, with what has been fetched from it.

use super::cache::{CachedDocument, SigningKeys};
use super::http::Http;
use super::pace::Pace;
use crate::settings::{Oidc, ProviderName, Settings};

/// One provider, with what has been fetched from it. Nothing is fetched before it is needed.
pub struct Provider {
    pub name: ProviderName,
    pub settings: Oidc,
    pub pace: Pace,
    /// Whether any rule goes by the claim `groups`.
    pub(super) needs_groups: bool,
    pub(super) http: Http,
    pub(super) discovery: CachedDocument,
    pub(super) keys: SigningKeys,
}

impl Provider {
    /// `name` must be one of `all`.
    pub fn new(name: &ProviderName, all: &Settings) -> Self {
        let settings = &all.oidc[name];
        Self {
            name: name.clone(),
            settings: settings.clone(),
            pace: Pace::default(),
            needs_groups: all.claims_in_rules(name).contains(&"groups"),
            http: Http::new(settings.ca_file.clone()),
            discovery: CachedDocument::default(),
            keys: SigningKeys::new(),
        }
    }
}
