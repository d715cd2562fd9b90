//! The rules of a group's `leads` and `viewers`.

use devvm_protocol::Label;
use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// A person's id, or a name that cannot pass to someone else.
    pub person: Label,
}
