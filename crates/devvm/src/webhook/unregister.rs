//! Asking a webhook to remove a VM's key.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::Failure;
use devvm_protocol::message::{HookAction, HookRequest};
use devvm_protocol::{ServiceKey, VmId};

use crate::state::FormerWebhook;

pub fn send(client: &Client, id: &VmId, key: &ServiceKey) -> Result<(), devvm_client::Error> {
    let request = HookRequest {
        id: id.clone(),
        key: key.clone(),
        action: HookAction::Unregister,
    };
    client.hook(&request).map(drop)
}

/// A failure is only a warning, since a former webhook may have been shut down for good.
pub fn from_former(FormerWebhook { endpoint, key, id }: &FormerWebhook, timeout: Duration) {
    if let Err(error) = Client::new(endpoint, timeout).and_then(|client| send(&client, id, key)) {
        Failure::from(error)
            .within(format_args!(
                "{id} may still be on the master that it first joined"
            ))
            .hint(format_args!(
                "if that is another master, its operator can run `salt-key -d {id}`"
            ))
            .warn();
    }
}
