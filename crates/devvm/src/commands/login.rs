//! `devvm login`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_connect::iam::AwsOptions;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::client::Client;
use devvm_protocol::{Address, Digest, GroupName, Label, ServiceKey};

use crate::call_error::CallError;
use crate::home::Home;
use crate::key_prompt;
use crate::login::Login;
use crate::project::{LoginBy, Project, Protocol, ServerOptions};
use crate::session::{self, LoginMethod, Session};
use crate::webhook::Hook;

#[derive(clap::Args)]
pub struct Args {
    /// The server [default: from devvm.toml]
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER", hide_env_values = true)]
    server: Option<Address>,
    /// The name that the operator sees beside your VMs [default: your user name]
    #[arg(long, conflicts_with = "aws")]
    name: Option<Label>,
    /// The CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The server's pin, which AWS and an imported key do not carry
    #[arg(long)]
    pin: Option<Digest>,
    /// The group: for a webhook, or for an AWS identity that several groups list
    #[arg(long)]
    group: Option<GroupName>,
    #[command(flatten)]
    iam: AwsOptions,
}

/// The service key decides the group, and devvm.toml's `group` does not. So in a project with two
/// groups, a developer can run this once with each key.
pub fn run(home: &Home, args: Args) -> Result<()> {
    let mut project = Project::find(
        None,
        ServerOptions {
            server: args.server,
            group: args.group.clone(),
        },
    )?;
    project.ca_file = args.ca_file.or(project.ca_file);
    project.pin = args.pin.or(project.pin);
    let earlier = Login::all(home, project.server.as_ref(), None)?;
    let known = earlier.first().map(|login| &login.endpoint.address);
    let only_known =
        known.filter(|url| earlier.iter().all(|login| login.endpoint.address == **url));
    let Some(server) = project.server.as_ref().or(only_known) else {
        return Err(Failure::new("there is no server to log in to")
            .hint("give --server URL, or run this beside a devvm.toml"));
    };
    if args.iam.aws || (project.login == LoginBy::Aws && session::key_at_hand(&project)?.is_none())
    {
        if project.protocol == Protocol::Webhook {
            return Err(
                Failure::new("the webhook takes no AWS identity").hint("use its service key")
            );
        }
        let method = LoginMethod::Aws(args.iam.prover().context("cannot log in")?);
        let _lock = Login::lock(home)?;
        Session::log_in(
            home,
            &project,
            server,
            project.group.as_ref(),
            method,
            Client::PATIENT,
        )?;
        return Ok(());
    }
    let owner = args
        .name
        .or(earlier.last().map(|login| login.owner.clone()));
    let use_key = |key| {
        log_in(
            home,
            &project,
            server,
            args.group.as_ref(),
            key,
            owner.clone(),
        )
    };
    match given_key(&project)? {
        Some(key) => Ok(use_key(key)?),
        None if terminal::is_attended() => Ok(key_prompt::ask(server, None, use_key)?),
        None => Err(Failure::new("there is no service key to log in with")
            .hint("pipe it in, set DEVVM_SERVICE_KEY, or run this on a terminal")),
    }
}

fn log_in(
    home: &Home,
    project: &Project,
    server: &Address,
    group: Option<&GroupName>,
    key: ServiceKey,
    owner: Option<Label>,
) -> Result<(), CallError> {
    let _lock = Login::lock(home)?;
    if let Some(hook) = Hook::of(project)? {
        hook.check(Client::PATIENT).context("cannot log in")?;
        hook.keep(home, key, owner)?;
        terminal::note(
            "Kept the service key, in a file that only you can read. The webhook cannot say if it is right.",
        );
        return Ok(());
    }
    let method = LoginMethod::Key(key, owner);
    Session::log_in(home, project, server, group, method, Client::PATIENT).map(drop)
}

fn given_key(project: &Project) -> Result<Option<ServiceKey>> {
    if let Some(key) = input::service_key_from_environment()? {
        return Ok(Some(key));
    }
    if !std::io::stdin().is_terminal() {
        let piped = input::read_stdin()?;
        if !piped.trim().is_empty() {
            return input::service_key(&piped, "standard input").map(Some);
        }
    }
    Ok(project.service_key.clone())
}
