//! `devvm logout`

use devvm_client::Client;
use devvm_local::{Result, terminal};

use crate::login::Session;
use crate::machines::removal_queue;
use crate::state::{Home, Login, MachineRecord, ServerOptions, WebhookKey, ended_logins};

/// Ends every login that the options leave, whatever the working folder's devvm.toml says.
pub fn run(home: &Home, ServerOptions { server, group }: ServerOptions) -> Result<()> {
    let _lock = Login::lock(home)?;
    let logins = Login::all(home, server.as_ref(), group.as_ref())?;
    let keys = WebhookKey::forget(home, server.as_ref(), group.as_ref())?;
    for WebhookKey { group, server, .. } in &keys {
        terminal::note(format_args!(
            "Forgot the key of group {group} of {server}. Its machines' records keep a copy."
        ));
    }
    if logins.is_empty() && keys.is_empty() {
        terminal::note("You are not logged in.");
    }
    for login in logins {
        if let Err(failure) = end(home, &login) {
            failure
                .within(format_args!(
                    "the server was not told that login {} has ended",
                    login.id
                ))
                .hint("if it may have been copied, have the operator revoke it")
                .warn();
        }
        copy_endpoint_to_records(home, &login)?;
        login.forget(home)?;
        terminal::note(format_args!("Logged out of {login}."));
    }
    Ok(())
}

fn end(home: &Home, login: &Login) -> Result<()> {
    let session = Session::open(login.clone(), Client::TIMEOUT)?;
    match session.client.log_out(&session.token) {
        Err(error) if error.is_outage() => Err(error.into()),
        // A login that the server refuses has ended already.
        _ => {
            if let Err(failure) = ended_logins::add(home, login, &session.token) {
                failure.warn();
            }
            removal_queue::flush_backed_off(home, login);
            Ok(())
        }
    }
}

/// Without a login, a destroy goes by its machine's record, which may be older than a move or a new
/// CA.
fn copy_endpoint_to_records(home: &Home, login: &Login) -> Result<()> {
    for record in MachineRecord::all(home)? {
        if record.belongs_with(login) && record.endpoint != login.endpoint {
            record.update(home, |record| record.endpoint = login.endpoint.clone())?;
        }
    }
    Ok(())
}
