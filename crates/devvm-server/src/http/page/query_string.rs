//! The search in a page's address: reading it, and making links that keep it.

use devvm_protocol::{Code, VmId};
use serde::Serialize;

use crate::model::{Refusal, Result};
use crate::store::Search;

pub fn parse(query: Option<String>) -> Result<Search> {
    let query = query.unwrap_or_default();
    let fields = serde_urlencoded::Deserializer::new(form_urlencoded::parse(query.as_bytes()));
    serde_path_to_error::deserialize(fields).map_err(|error| {
        let detail = format!(
            "`{}` in this address has a value that it cannot take",
            error.path()
        );
        Refusal::new(
            Code::InvalidRequest,
            detail,
            "start again from the list of VMs",
        )
    })
}

pub fn list_link(search: &Search) -> String {
    format!("/{}#vms", text(search))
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
fn text(search: &Search) -> String {
    let encode = |search| serde_urlencoded::to_string(search).unwrap_or_default();
    let default = Search::default();
    let (chosen, usual) = (encode(search), encode(&default));
    let pairs = chosen.split('&').zip(usual.split('&'));
    let changed = pairs.filter(|(chosen, usual)| chosen != usual);
    let changed: Vec<_> = changed.map(|(chosen, _)| chosen).collect();
    if changed.is_empty() {
        return String::new();
    }
    format!("?{}", changed.join("&"))
}
