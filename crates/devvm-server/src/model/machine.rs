//! A machine on a developer's host, as the database has it.

use devvm_protocol::{Digest, GroupName, Label};
use jiff::Timestamp;

#[derive(Debug, Clone)]
pub struct MachineRecord {
    pub id: Digest,
    pub group: GroupName,
    pub project: Option<Label>,
    pub name: Option<Label>,
    pub ticketed_at: Option<Timestamp>,
    pub destroyed_at: Option<Timestamp>,
    /// Whether the machine may have enrolled a VM that was lost with the registry.
    pub may_have_unknown_vm: bool,
}
