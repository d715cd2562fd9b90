//! Finding the login that a project means, and saying what to do if there is none.

use devvm_local::{Failure, Result};
use devvm_protocol::Trust;

use crate::state::{Home, Login, LoginBy, Project};

/// The one login that the project means, if this host has that login.
pub fn project_login(home: &Home, project: &Project) -> Result<Option<Login>> {
    let mut logins = Login::all(home, project.server.as_ref(), project.group.as_ref())?;
    if logins.len() > 1 {
        let names: Vec<_> = logins.iter().map(Login::to_string).collect();
        return Err(Failure::new(format_args!(
            "which login is meant: {}?",
            names.join(", or ")
        ))
        .hint("set `server` and `group` in devvm.toml, or give --server and --group"));
    }
    // devvm.toml may list other servers than at the time of the login. With a pin, it is safe to
    // send the login to any of them, since no other server can answer.
    if let Some((login, server)) = logins.first_mut().zip(project.server.as_ref())
        && matches!(login.endpoint.trust, Trust::Pin(_))
    {
        login.endpoint.address = server.clone();
    }
    Ok(logins.pop())
}

pub fn not_logged_in_to(home: &Home, project: &Project) -> Failure {
    let Some(server) = &project.server else {
        return not_logged_in()
            .cause("there is no devvm.toml here to name a server")
            .hint("run `devvm init --server URL`, then `devvm login`");
    };
    let group = project
        .group
        .as_ref()
        .map(|name| format!("group {name} of "))
        .unwrap_or_default();
    let failure = Failure::new(format_args!(
        "you are not logged in to {group}{}",
        server.name()
    ));
    let log_in = match project.login {
        LoginBy::Aws => "run `devvm login --aws`",
        LoginBy::Sso => "run `devvm login --sso`",
        LoginBy::ServiceKey => {
            "run `devvm login` with the group's service key, or set DEVVM_SERVICE_KEY"
        }
    };
    let others = Login::all(home, Some(server), None).unwrap_or_default();
    let names: Vec<_> = others
        .iter()
        .map(|login| login.membership.group.to_string())
        .collect();
    let Some(example) = names.first() else {
        return failure.hint(log_in);
    };
    failure
        .cause(format_args!("you are logged in there only to group {}", names.join(" and group ")))
        .hint(format_args!(
            "to use that login, set `group = \"{example}\"` in devvm.toml, or in the Vagrantfile if it names a group; or else {log_in}"
        ))
}

pub fn not_logged_in() -> Failure {
    Failure::new("you are not logged in")
        .hint("run `devvm login` with the service key, `devvm login --sso` or `devvm login --aws`")
}
