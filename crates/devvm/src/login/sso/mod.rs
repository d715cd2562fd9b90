//! Single sign-on. This host only leads its user to the identity provider and back. The server
//! talks to the provider, and answers with an ordinary login.

mod browser;
mod device;

use devvm_client::Client;
use devvm_local::input::variable;
use devvm_local::terminal;
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::FlowRequest;

use super::attempt::LoginAttempt;
use super::call_error::CallError;

#[derive(Clone, Copy)]
pub enum Flow {
    /// A browser on this host.
    Browser,
    /// A code to type on any device.
    Device,
}

impl Flow {
    /// Over SSH, the user's browser could not come back to this host.
    pub fn usual() -> Self {
        if browser::is_over_ssh() {
            Self::Device
        } else {
            Self::Browser
        }
    }
}

pub fn log_in(to: &LoginAttempt, flow: Flow) -> Result<(Client, LoginGrant), CallError> {
    let client = to.client_for_provider()?;
    let request = FlowRequest {
        group: to.group.cloned(),
        provider: to.project.provider.clone(),
        callback_port: None,
    };
    let grant = match flow {
        Flow::Browser => browser::sign_in(&client, request)?,
        Flow::Device => device::sign_in(&client, &request)?,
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
