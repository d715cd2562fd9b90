//! Logging in with the ID token of a CI job.

use devvm_client::Client;
use devvm_protocol::IdToken;
use devvm_protocol::message::LoginGrant;

use super::attempt::{self, LoginAttempt};
use super::call_error::CallError;

pub fn log_in(to: &LoginAttempt, token: &IdToken) -> Result<(Client, LoginGrant), CallError> {
    let client = to.client_for_provider()?;
    let grant = client.log_in_by_id_token(token, to.group, to.computer().as_ref());
    Ok((client, grant.map_err(attempt::failed_without_key)?))
}
