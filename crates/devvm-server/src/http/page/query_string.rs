//! The search in a page's address: reading it, and making links that keep it.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use devvm_protocol::{Code, VmId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::model::{Refusal, Result};
use crate::store::Search;

/// The fields of `T` in the address. A refusal names the field, in words for a browser's user.
pub struct Query<T>(pub T);

/// Names the VM that has just been removed or restored.
#[derive(Deserialize)]
pub struct Changed {
    pub changed: Option<VmId>,
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let fields = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs));
        fields.map(Self).map_err(|error| {
            let field = error.path();
            Refusal::new(
                Code::InvalidRequest,
                format_args!("`{field}` in this address has a value that it cannot take"),
                "start again from the list of VMs",
            )
        })
    }
}

pub fn list_link(search: &Search) -> String {
    format!("/{}#vms", text(search))
}

/// Leads to the list, which then says what has become of the VM.
pub fn list_link_after_change(id: &VmId, search: &Search) -> String {
    format!("/?changed={id}{}#vms", text(search).replacen('?', "&", 1))
}

/// The link carries the search, so that the VM's page can lead back to it.
pub fn vm_link(id: &VmId, search: &Search) -> String {
    format!("/vms/{id}{}", text(search))
}

/// A choice as the query string spells it.
pub fn word(choice: impl Serialize) -> String {
    let value = serde_json::json!(choice);
    value.as_str().unwrap_or_default().to_owned()
}

/// Only what differs from the default, with its `?`.
pub fn text<T: Serialize + Default>(search: &T) -> String {
    let encode = |search: &T| serde_urlencoded::to_string(search).unwrap_or_default();
    let (chosen, usual) = (encode(search), encode(&T::default()));
    let is_changed = |pair: &&str| !usual.split('&').any(|usual| usual == *pair);
    let changed: Vec<_> = chosen.split('&').filter(is_changed).collect();
    if changed.is_empty() {
        return String::new();
    }
    format!("?{}", changed.join("&"))
}
