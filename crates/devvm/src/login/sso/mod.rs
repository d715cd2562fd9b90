//! Single sign-on. This host only leads its user to the identity provider and back. The server
//! talks to the provider, and answers with an ordinary login.

mod browser;
mod device;

use devvm_client::Client;
use devvm_local::input::variable;
use devvm_local::terminal;
use devvm_protocol::Code;
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::FlowRequest;

use super::attempt::{self, LoginAttempt};
use super::call_error::CallError;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    /// A browser on this host.
    Browser,
    /// A code to type on any device.
    Device,
    /// Over SSH a code, if the provider has that flow, and otherwise a browser.
    Usual,
}

pub fn log_in(to: &LoginAttempt, flow: Flow) -> Result<(Client, LoginGrant), CallError> {
    let client = to.client_for_provider()?;
    let request = FlowRequest {
        group: to.group.cloned(),
        provider: to.project.provider.clone(),
        callback_port: None,
        computer: to.computer(),
    };
    let grant = match flow {
        Flow::Browser => browser::sign_in(&client, request)?,
        Flow::Usual if !browser::is_over_ssh() => browser::sign_in(&client, request)?,
        Flow::Usual | Flow::Device => match client.start_device_flow(&request) {
            Ok(started) => device::sign_in(&client, started)?,
            Err(error) if flow == Flow::Usual && error.code() == Some(Code::OidcIsOff) => {
                browser::sign_in(&client, request)?
            }
            Err(error) => return Err(attempt::failed_without_key(error)),
        },
    };
    Ok((client, grant))
}

/// Whether a sign-in that nobody asked for could be noticed: on a terminal, or in a browser.
pub fn is_someone_there() -> bool {
    let has_browser = cfg!(any(windows, target_os = "macos"))
        || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .any(|name| variable(name).is_some());
    terminal::is_interactive() || (has_browser && !browser::is_over_ssh())
}
