//! `devvm admin`

use devvm_client::admin::{Format, key, login, person};
use devvm_client::{Client, RemoteAdministration};
use devvm_local::Result;
use devvm_protocol::{Address, GroupName};

use crate::login::Session;
use crate::machines::housekeeping;
use crate::state::{Home, Login, Project, ServerOptions};

#[derive(clap::Args)]
pub struct Args {
    /// The server [default: from devvm.toml, or the one that you are logged in to]
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "DEVVM_SERVER",
        hide_env_values = true
    )]
    server: Option<Address>,
    #[command(flatten)]
    format: Format,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Manage personal keys
    #[command(subcommand)]
    Key(key::Command<NoMore>),
    /// See people, shut one out, and let one back
    #[command(subcommand)]
    Person(person::Command),
    /// See and revoke developers' logins
    #[command(subcommand)]
    Login(login::Command),
}

#[derive(clap::Args)]
struct NoMore {}

pub fn run(
    home: &Home,
    Args {
        server,
        format,
        command,
    }: Args,
) -> Result<()> {
    let mut project = Project::find(
        None,
        ServerOptions {
            server,
            group: None,
        },
    )?;
    project.group = group_to_use(home, &project)?.or(project.group);
    let (session, _) = housekeeping::around_call(home, &project, Client::TIMEOUT, |session| {
        Ok(session.client.membership(&session.token)?)
    })?;
    let server = RemoteAdministration {
        client: &session.client,
        login: &session.token,
    };
    match command {
        Command::Key(command) => key::run(&server, command, format),
        Command::Person(command) => person::run(&server, command, format),
        Command::Login(command) => login::run(&server, command, format),
    }
}

/// An admin's login to any group serves, but their logins need not all be the same person's.
fn group_to_use(home: &Home, project: &Project) -> Result<Option<GroupName>> {
    let logins = Login::all(home, project.server.as_ref(), None)?;
    let Some((first, others)) = logins.split_first() else {
        return Ok(None);
    };
    // With several servers, the choice is the user's.
    if others
        .iter()
        .any(|it| it.membership.server_id != first.membership.server_id)
    {
        return Ok(None);
    }
    let is_an_admins = |login: &&Login| {
        let session = Session::open((*login).clone(), Client::SHORT_TIMEOUT).ok();
        let details = session.and_then(|it| it.client.membership_details(&it.token).ok());
        details
            .and_then(|it| it.person)
            .is_some_and(|person| person.admin)
    };
    Ok(Some(
        others
            .iter()
            .find(is_an_admins)
            .unwrap_or(first)
            .membership
            .group
            .clone(),
    ))
}
