//! `devvm login`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_client::Client;
use devvm_client::iam::AwsOptions;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::{Address, Digest, GroupName, Label, ServiceKey};

use crate::login::call_error::CallError;
use crate::login::key_prompt;
use crate::login::method::{LoginMethod, key_at_hand};
use crate::login::session::Session;
use crate::login::sso::Flow;
use crate::state::home::Home;
use crate::state::logins::Login;
use crate::state::project::{LoginBy, Project, Protocol, ServerOptions};
use crate::webhook::hook::Hook;

#[derive(clap::Args)]
pub struct Args {
    /// The server [default: from devvm.toml]
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER", hide_env_values = true)]
    server: Option<Address>,
    /// The name that the operator sees beside your VMs [default: your user name]
    #[arg(long, conflicts_with_all = ["aws", "sso"])]
    name: Option<Label>,
    /// The CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The server's pin, which only a service key of its own can carry
    #[arg(long)]
    pin: Option<Digest>,
    /// The group: for a webhook, or for an identity that several groups admit
    #[arg(long)]
    group: Option<GroupName>,
    #[command(flatten)]
    sso: SsoOptions,
    #[command(flatten)]
    iam: AwsOptions,
}

/// Each of these asks for single sign-on.
#[derive(clap::Args)]
#[group(conflicts_with = "aws")]
struct SsoOptions {
    /// Sign in at your company's identity provider, in place of a service key
    #[arg(long)]
    sso: bool,
    /// With --sso: by a code that you type on any device [default over SSH]
    #[arg(long)]
    device: bool,
    /// With --sso: by a browser that comes back to this host, even over SSH
    #[arg(long, conflicts_with = "device")]
    browser: bool,
    /// With --sso: the identity provider, if the server has several
    #[arg(long, value_name = "NAME")]
    provider: Option<String>,
}

impl SsoOptions {
    fn flow(&self) -> Option<Flow> {
        if self.device {
            Some(Flow::Device)
        } else if self.browser {
            Some(Flow::Browser)
        } else {
            (self.sso || self.provider.is_some()).then(Flow::usual)
        }
    }
}

/// The service key decides the group, and devvm.toml's `group` does not. So in a project with two
/// groups, a developer can run this once with each key.
pub fn run(home: &Home, args: Args) -> Result<()> {
    let mut project = Project::find(
        None,
        ServerOptions {
            server: args.server.clone(),
            group: args.group.clone(),
        },
    )?;
    project.ca_file = args.ca_file.clone().or(project.ca_file);
    project.pin = args.pin.or(project.pin);
    project.provider = args.sso.provider.clone().or(project.provider);
    let earlier = Login::all(home, project.server.as_ref(), None)?;
    let known = earlier.first().map(|login| &login.endpoint.address);
    let only_known =
        known.filter(|url| earlier.iter().all(|login| login.endpoint.address == **url));
    let Some(server) = project.server.as_ref().or(only_known) else {
        return Err(Failure::new("there is no server to log in to")
            .hint("give --server URL, or run this beside a devvm.toml"));
    };
    if let Some(method) = method_without_key(&args, &project).context("cannot log in")? {
        if project.protocol == Protocol::Webhook {
            return Err(
                Failure::new("the webhook takes no other identity than its service key")
                    .hint("use that key"),
            );
        }
        let _lock = Login::lock(home)?;
        Session::log_in(
            home,
            &project,
            server,
            project.group.as_ref(),
            method,
            Client::TIMEOUT,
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
        None if terminal::is_interactive() => Ok(key_prompt::ask(server, None, use_key)?),
        None => Err(Failure::new("there is no service key to log in with")
            .hint("pipe it in, set DEVVM_SERVICE_KEY, or run this on a terminal")),
    }
}

/// `None` if the login is to be by a service key.
fn method_without_key(args: &Args, project: &Project) -> Result<Option<LoginMethod>> {
    let by_aws = || Ok(Some(LoginMethod::Aws(args.iam.prover()?)));
    if let Some(flow) = args.sso.flow() {
        return Ok(Some(LoginMethod::Sso(flow)));
    }
    if args.iam.aws {
        return by_aws();
    }
    if let Some(token) = input::id_token_from_environment()? {
        return Ok(Some(LoginMethod::IdToken(token)));
    }
    match project.login {
        _ if key_at_hand(project)?.is_some() => Ok(None),
        LoginBy::ServiceKey => Ok(None),
        LoginBy::Aws => by_aws(),
        LoginBy::Sso => Ok(Some(LoginMethod::Sso(Flow::usual()))),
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
        hook.check(Client::TIMEOUT).context("cannot log in")?;
        hook.keep(home, key, owner)?;
        terminal::note(
            "Kept the service key, in a file that only you can read. The webhook cannot say if it is right.",
        );
        return Ok(());
    }
    let method = LoginMethod::Key(key, owner);
    Session::log_in(home, project, server, group, method, Client::TIMEOUT).map(drop)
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
