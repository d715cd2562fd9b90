//! Recognising a server that this host is logged in to, under an address that is new to the host.

use std::time::Duration;

use devvm_client::{Client, Fault};
use devvm_local::Result;
use devvm_protocol::{Address, Endpoint, Trust};

use crate::state::{Home, Login, Project, Protocol};

/// If no login is known at the project's `server`, asks who is there, and points that server's
/// logins at the address. Returns those logins. No credential is sent.
pub fn follow(home: &Home, project: &Project, timeout: Duration) -> Result<Vec<Login>> {
    let mut moved = Vec::new();
    let Some(address) = project.server.as_ref() else {
        return Ok(moved);
    };
    let group = project.group.as_ref();
    if project.protocol == Protocol::Webhook || !Login::all(home, Some(address), group)?.is_empty()
    {
        return Ok(moved);
    }
    for mut login in Login::all(home, None, None)? {
        let Some(endpoint) = endpoint_to_try(&login, address) else {
            continue;
        };
        let client = Client::new(&endpoint, timeout)?;
        match client.health() {
            Err(error) if matches!(error.fault, Fault::NotPinned { .. }) => {}
            // The command's own call will say why.
            Err(error) if error.problem().is_none() => return Ok(moved),
            _ => {
                login.follow(home, client.latest_endpoint())?;
                moved.push(login);
            }
        }
    }
    Ok(moved)
}

/// `None` if there is nothing to find out.
///
/// A pin proves the server at any address. A certificate from a public CA proves only a name, so
/// that name must be one that the login's server has announced.
fn endpoint_to_try(login: &Login, address: &Address) -> Option<Endpoint> {
    let Endpoint {
        trust, announced, ..
    } = &login.endpoint;
    let is_pinned = matches!(trust, Trust::Pin(_));
    let listed = address.listed();
    let is_announced = !listed.is_empty() && listed.iter().all(|url| announced.urls.contains(url));
    if login.is_at(address) || !(is_pinned || is_announced) {
        return None;
    }
    let mut endpoint = Endpoint::new(address.clone(), trust.clone());
    endpoint.announced.pins.clone_from(&announced.pins);
    Some(endpoint)
}
