//! Asking for a service key on the terminal.

use devvm_local::{Context, Failure, input};
use devvm_protocol::{Address, GroupName, ServiceKey};

use crate::login::call_error::CallError;

const TRIES: u32 = 3;

/// Asks again if the key is mistyped, or if `use_key` is refused.
pub fn ask<T>(
    server: &Address,
    group: Option<&GroupName>,
    use_key: impl Fn(ServiceKey) -> Result<T, CallError>,
) -> Result<T, CallError> {
    let group = group.map(|name| format!("group {name} of "));
    let prompt = format!(
        "Service key for {}{}",
        group.unwrap_or_default(),
        server.name()
    );
    let try_once = || {
        let typed = dialoguer::Password::new().with_prompt(&prompt).interact();
        let typed = typed
            .map_err(Failure::new)
            .context("cannot ask for the service key")?;
        use_key(input::service_key(&typed, "the prompt").map_err(CallError::Refused)?)
    };
    for _ in 1..TRIES {
        match try_once() {
            Err(CallError::Refused(failure)) => failure.warn(),
            outcome => return outcome,
        }
    }
    try_once()
}
