//! What a join is asked for, and knows, that is not stored.

use devvm_protocol::MinionChoices;
use devvm_protocol::apply::ApplyRequest;

use crate::webhook::WebhookCall;

pub struct JoinOptions<'a> {
    /// Whether the server answered. If not, this guest may be off the VPN.
    pub is_confirmed: bool,
    pub keep_hostname: bool,
    pub choices: MinionChoices,
    /// Whether a daemon that seems connected may not be, as after a suspend.
    pub must_restart: bool,
    /// Whether states follow, which would fail while others are being applied.
    pub wait_for_states: bool,
    pub webhook: Option<&'a WebhookCall>,
    /// With this, Salt is installed if need be, and the highstate is run.
    pub highstate: Option<ApplyRequest>,
}
