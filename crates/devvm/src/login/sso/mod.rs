//! Single sign-on. This host only leads its user to the identity provider and back. The server
//! talks to the provider, and answers with an ordinary login.

mod browser;
mod device;

use devvm_client::Client;
use devvm_local::input::variable;
use devvm_local::terminal;
use devvm_protocol::GroupName;
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::FlowRequest;

use crate::login::call_error::CallError;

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
        if is_over_ssh() {
            Self::Device
        } else {
            Self::Browser
        }
    }
}

pub fn sign_in(
    client: &Client,
    flow: Flow,
    group: Option<&GroupName>,
    provider: Option<&str>,
) -> Result<LoginGrant, CallError> {
    let request = FlowRequest {
        group: group.cloned(),
        provider: provider.map(str::to_owned),
        callback_port: None,
    };
    match flow {
        Flow::Browser => browser::sign_in(client, request),
        Flow::Device => device::sign_in(client, &request),
    }
}

/// Whether a sign-in that nobody asked for could be noticed: on a terminal, or in a browser.
pub fn is_someone_there() -> bool {
    let has_browser = cfg!(any(windows, target_os = "macos"))
        || ["BROWSER", "DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .any(|name| variable(name).is_some());
    terminal::is_interactive() || (has_browser && !is_over_ssh())
}

fn is_over_ssh() -> bool {
    ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"]
        .into_iter()
        .any(|name| variable(name).is_some())
}
