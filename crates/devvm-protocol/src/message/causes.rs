//! What is wrong in a fleet, with one line for all the VMs that have the same trouble.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Label;

/// The answer to `GET /v1/causes`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CauseList {
    /// The most common first.
    pub causes: Vec<ListedCause>,
    /// How many rarer causes the list leaves out.
    pub more: u32,
}

/// A VM counts under each of its causes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ListedCause {
    /// In words.
    pub cause: String,
    /// `state`, `highstate` or `health`.
    pub kind: String,
    /// The id of the state that failed, the outcome of the highstate, or the health.
    pub name: String,
    pub vms: u32,
    /// Since when the first of those VMs has had this cause.
    pub since: Timestamp,
    /// How many different names their owners have.
    pub owners: u32,
    /// Those names, if there are only one or two.
    pub owner_names: Vec<Label>,
}

impl ListedCause {
    /// The owners' names, or else their number.
    pub fn whose(&self) -> String {
        match self.owner_names.as_slice() {
            [] => self.owners.to_string(),
            names => Vec::from_iter(names.iter().map(Label::as_str)).join(", "),
        }
    }
}
