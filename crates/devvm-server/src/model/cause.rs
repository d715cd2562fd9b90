//! Why a VM is not active.

use devvm_protocol::message::VmState;

/// What rules go by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cause {
    LeaseRanOut,
    /// By `salt-key -r`.
    Banned,
    KeyReplaced,
    KeyDeleted,
    /// The identity provider or server.toml no longer admits its owner, and the grace is over.
    OwnerSuspended,
    /// The VM's login or key was revoked. The VM may be in a thief's hands, so only a join brings
    /// it back.
    Revoked,
    /// In an ephemeral group.
    Vanished,
    MachineDestroyed,
    /// The VM's machine enrolled again under a new id.
    Superseded,
    RemovedByOwner,
    /// Or by a lead.
    RemovedByOperator,
    Left,
    /// By the hook, which may later register the same id again.
    Unregistered,
}

/// A cause, with the sentence that people read. No rule looks at the sentence.
pub struct Reason {
    pub cause: Cause,
    pub sentence: String,
}

/// The values of the column `cause_code`. They are stored, so they never change.
const CODES: [(Cause, &str); 13] = [
    (Cause::LeaseRanOut, "lease_ran_out"),
    (Cause::Banned, "banned"),
    (Cause::KeyReplaced, "key_replaced"),
    (Cause::KeyDeleted, "key_deleted"),
    (Cause::OwnerSuspended, "owner_suspended"),
    (Cause::Revoked, "revoked"),
    (Cause::Vanished, "vanished"),
    (Cause::MachineDestroyed, "machine_destroyed"),
    (Cause::Superseded, "superseded"),
    (Cause::RemovedByOwner, "removed_by_owner"),
    (Cause::RemovedByOperator, "removed_by_operator"),
    (Cause::Left, "left"),
    (Cause::Unregistered, "unregistered"),
];

impl Cause {
    pub(crate) const BY_FORCE: [Self; 2] = [Self::Revoked, Self::RemovedByOperator];

    pub fn worded(self, sentence: impl ToString) -> Reason {
        Reason {
            cause: self,
            sentence: sentence.to_string(),
        }
    }

    /// The state that it puts a VM in.
    pub fn state(self) -> VmState {
        match self {
            Self::LeaseRanOut
            | Self::Banned
            | Self::KeyReplaced
            | Self::KeyDeleted
            | Self::OwnerSuspended
            | Self::Revoked => VmState::Lapsed,
            Self::Vanished
            | Self::MachineDestroyed
            | Self::Superseded
            | Self::RemovedByOwner
            | Self::RemovedByOperator
            | Self::Left
            | Self::Unregistered => VmState::Removed,
        }
    }

    /// Whether the VM was taken from its owner, who may then go on listening for jobs.
    pub fn is_by_force(self) -> bool {
        Self::BY_FORCE.contains(&self)
    }

    pub(crate) fn code(self) -> &'static str {
        let (_, code) = CODES
            .iter()
            .find(|(cause, _)| *cause == self)
            .expect("each has a code");
        code
    }

    pub(crate) fn from_code(wanted: &str) -> Option<Self> {
        CODES
            .iter()
            .find(|(_, code)| *code == wanted)
            .map(|(cause, _)| *cause)
    }
}
