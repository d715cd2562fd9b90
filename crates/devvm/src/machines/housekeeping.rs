//! What commands do beside their own work: follow a server that has moved, and send it the removals
//! that are queued.

use std::time::Duration;

use devvm_client::Client;
use devvm_local::Result;

use super::removal_queue;
use crate::login::{CallError, Session, moved_server};
use crate::state::{Home, Project, ServerOptions};

/// For the start of a command that has no deadline of its own.
pub fn run(home: &Home) {
    follow_moved_server_here(home, Client::SHORT_TIMEOUT);
    removal_queue::flush_and_summarize(home, Client::SHORT_TIMEOUT);
}

/// [`Session::call`], with the housekeeping for the project's server around it.
pub fn around_call<T>(
    home: &Home,
    project: &Project,
    timeout: Duration,
    call: impl Fn(&Session) -> Result<T, CallError>,
) -> Result<(Session, T), CallError> {
    follow_moved_server(home, project, timeout)?;
    let (session, answer) = Session::call(home, project, timeout, call)?;
    removal_queue::flush_backed_off(home, &session.login);
    Ok((session, answer))
}

pub fn follow_moved_server(home: &Home, project: &Project, timeout: Duration) -> Result<()> {
    for login in moved_server::follow(home, project, timeout)? {
        removal_queue::flush_for(home, &login);
    }
    Ok(())
}

/// Goes by the working folder's project, for a command that needs no devvm.toml and so must not
/// fail on one.
pub fn follow_moved_server_here(home: &Home, timeout: Duration) {
    if let Ok(project) = Project::find(None, ServerOptions::default())
        && let Err(failure) = follow_moved_server(home, &project, timeout)
    {
        failure.warn();
    }
}
