//! Signing in by a code that the user types on any device.

use std::thread::sleep;
use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, terminal};
use devvm_protocol::Code;
use devvm_protocol::message::LoginGrant;
use devvm_protocol::sso::{DeviceFlow, SsoLoginRequest};

use crate::login::attempt;
use crate::login::call_error::CallError;

/// The server says when the code has expired, which is mostly sooner.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);
/// What the standard has a client add when the provider asks it to slow down.
const SLOW_DOWN_STEP: Duration = Duration::from_secs(5);
/// Several, so that one lost answer does not cost the user their sign-in.
const OUTAGES_IN_A_ROW: usize = 3;

pub fn sign_in(client: &Client, flow: DeviceFlow) -> Result<LoginGrant, CallError> {
    terminal::note(format_args!(
        "To sign in, open {} and enter the code {}",
        flow.url, flow.user_code
    ));

    let end = SsoLoginRequest {
        flow: flow.flow,
        code: None,
        issuer: None,
    };
    let mut pause = Duration::from_secs(flow.interval_seconds.clamp(1, 60));
    let mut outages = Vec::new();
    let started = Instant::now();
    while started.elapsed() < TIMEOUT {
        sleep(pause);
        let result = match client.end_flow(&end) {
            Ok(result) => result,
            Err(error) if error.is_outage() && outages.len() + 1 < OUTAGES_IN_A_ROW => {
                outages.push(error);
                continue;
            }
            // The try that failed had used the code up, so its failure is the one to tell.
            Err(error) if error.code() == Some(Code::BadFlow) => {
                return Err(attempt::failed_without_key(outages.pop().unwrap_or(error)));
            }
            Err(error) => return Err(attempt::failed_without_key(error)),
        };
        if let Some(login) = result.login {
            return Ok(login);
        }
        outages.clear();
        if result.slow_down {
            pause += SLOW_DOWN_STEP;
        }
    }
    let failure = Failure::new("nobody entered the code in time");
    Err(CallError::Refused(failure.hint(super::browser::AGAIN)))
}
