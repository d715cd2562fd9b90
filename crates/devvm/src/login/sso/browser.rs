//! Signing in by a browser on this host, which the provider sends back to a loopback port.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, Result, input, terminal};
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::{
    BrowserFlow, CALLBACK_PATH, CALLBACK_PORT, FlowRequest, SsoLoginRequest,
};
use tiny_http::{Request, Response, Server};
use url::{Url, form_urlencoded};

use crate::login::attempt;
use crate::login::call_error::CallError;

const TIMEOUT: Duration = Duration::from_secs(5 * 60);
pub(super) const AGAIN: &str = "run `devvm login --sso` again";

/// The query with which the browser came back.
type Callback = BTreeMap<String, String>;

pub fn sign_in(client: &Client, mut request: FlowRequest) -> Result<LoginGrant, CallError> {
    // A provider that takes any port also serves when another program has the usual one.
    let listener = listen(CALLBACK_PORT).or_else(|_| listen(0));
    let mut listener = listener.map_err(CallError::Refused)?;
    request.callback_port = Some(listener.local_addr().map_err(Failure::from)?.port());
    let flow = client
        .start_browser_flow(&request)
        .map_err(attempt::failed_without_key)?;
    if request.callback_port != Some(flow.callback_port) {
        listener = listen(flow.callback_port).map_err(CallError::Refused)?;
    } else if flow.callback_port != CALLBACK_PORT {
        terminal::note(format_args!(
            "Port {CALLBACK_PORT} is in use. If the provider refuses the redirect address, stop what uses that port."
        ));
    }
    let server = Server::from_listener(listener, None).map_err(Failure::new)?;

    send_user_to(&flow).map_err(CallError::Refused)?;
    let (visit, callback) = wait_for_callback(&server).map_err(CallError::Refused)?;
    let result = finish(client, flow, callback);
    let page = match result {
        Ok(_) => "You are signed in to devvm. You can close this tab.",
        Err(_) => "You are not signed in to devvm. The terminal says why.",
    };
    // The browser may have gone already.
    let _ = visit.respond(Response::from_string(page));
    result
}

/// Port 0 is any that is free.
fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
        Failure::new(format_args!(
            "cannot listen on 127.0.0.1:{port}, where the browser is to come back"
        ))
        .cause(error)
        .hint("stop what uses that port, or run `devvm login --sso --device`")
    })
}

fn send_user_to(flow: &BrowserFlow) -> Result<()> {
    // The system would open any other kind of address with some other program.
    let url = Url::parse(&flow.url)
        .ok()
        .filter(|url| ["https", "http"].contains(&url.scheme()));
    let url = url.ok_or_else(|| {
        Failure::new("the server's link is not one for a browser").hint("tell its operator")
    })?;
    terminal::note(format_args!(
        "To sign in, go on in your browser, or open this link: {url}"
    ));
    if is_over_ssh() {
        let port = flow.callback_port;
        terminal::note(format_args!(
            "Over SSH, first forward its way back: ssh -L {port}:127.0.0.1:{port} …"
        ));
        return Ok(());
    }
    let opened = match input::variable("BROWSER") {
        Some(browser) => open::with_detached(url.as_str(), browser),
        None => open::that_detached(url.as_str()),
    };
    if opened.is_err() {
        terminal::note(
            "Found no browser to start. If this host has none, use `devvm login --sso --device`.",
        );
    }
    Ok(())
}

fn wait_for_callback(server: &Server) -> Result<(Request, Callback)> {
    let started = Instant::now();
    while let Some(left) = TIMEOUT.checked_sub(started.elapsed())
        && let Some(visit) = server.recv_timeout(left)?
    {
        if let Some((CALLBACK_PATH, query)) = visit.url().split_once('?') {
            let callback = form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect();
            return Ok((visit, callback));
        }
        // A browser also asks for an icon.
        let _ = visit.respond(Response::empty(404));
    }
    Err(
        Failure::new("the browser did not come back within 5 minutes")
            .hint(format_args!("{AGAIN}, or with --device")),
    )
}

fn finish(
    client: &Client,
    flow: BrowserFlow,
    mut callback: Callback,
) -> Result<LoginGrant, CallError> {
    let refused =
        |failure: Failure| CallError::Refused(failure.hint(AGAIN).within("cannot log in"));
    if callback.get("state") != Some(&flow.state) {
        return Err(refused(Failure::new(
            "the browser came back with another `state`, so not from this sign-in",
        )));
    }
    if let Some(error) = callback.get("error") {
        let failure = Failure::new(format_args!(
            "the identity provider denied the sign-in, with {error}"
        ));
        return Err(refused(
            callback
                .get("error_description")
                .into_iter()
                .fold(failure, Failure::cause),
        ));
    }
    let end = SsoLoginRequest {
        flow: flow.flow,
        code: callback.remove("code"),
        issuer: callback.remove("iss"),
    };
    let result = client.end_flow(&end).map_err(attempt::failed_without_key)?;
    result
        .login
        .ok_or_else(|| refused(Failure::new("the identity provider has yet to decide")))
}

pub fn is_over_ssh() -> bool {
    ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"]
        .into_iter()
        .any(|name| input::variable(name).is_some())
}
