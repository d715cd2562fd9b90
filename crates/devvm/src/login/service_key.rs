//! Logging in with a service key, and finding that key.

use devvm_client::{Client, trust};
use devvm_local::{Context, Failure, Result, input};
use devvm_protocol::message::{KeyLoginGrant, LoginRequest};
use devvm_protocol::{Address, GroupName, Label, ServiceKey};

use super::attempt::{self, LoginAttempt};
use super::call_error::CallError;
use crate::state::Project;

const TRIES: u32 = 3;

/// `owner` is the name to show, by default the user's.
pub fn log_in(
    to: &LoginAttempt,
    key: &ServiceKey,
    owner: Option<Label>,
) -> Result<(Client, KeyLoginGrant), CallError> {
    let ca_file = to.project.ca_file.as_deref();
    let client = to.client(trust::for_key(to.server, key, to.project.pin, ca_file)?)?;
    let request = LoginRequest {
        owner: owner.map_or_else(user_name, Ok)?,
        group: to.group.cloned(),
        every_group: to.every_group,
        computer: to.computer(),
    };
    let grant = client.log_in(key, &request);
    let grant = grant.map_err(|error| attempt::failed(error, trust::explain))?;
    Ok((client, grant))
}

/// The key in the environment, or else the one in devvm.toml.
pub fn configured(project: &Project) -> Result<Option<ServiceKey>> {
    Ok(input::service_key_from_environment()?.or_else(|| project.service_key.clone()))
}

pub fn user_name() -> Result<Label> {
    let name = whoami::username().ok().and_then(|name| name.parse().ok());
    name.ok_or_else(|| {
        Failure::new("cannot tell your user name").hint("run `devvm login --name NAME`")
    })
}

/// Asks for a key on the terminal, and again if the key is mistyped or `use_key` is refused.
pub fn prompt<T>(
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
            result => return result,
        }
    }
    try_once()
}
