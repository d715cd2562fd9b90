//! `devvm login`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_client::Client;
use devvm_client::iam::AwsOptions;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::{Address, Digest, GroupName, Label, ServiceKey};

use crate::login::{CallError, Flow, LoginAttempt, LoginMethod, Session, service_key};
use crate::machines::removal_queue;
use crate::state::{Home, Login, Project, Protocol, ServerOptions};
use crate::webhook::Webhook;

#[derive(clap::Args)]
pub struct Args {
    /// The server [default: from devvm.toml]
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER", hide_env_values = true)]
    server: Option<Address>,
    /// The name that the operator sees beside your VMs [default: your user name]
    #[arg(long, conflicts_with_all = ["aws", "sso"])]
    name: Option<Label>,
    /// The name that lists show for this computer [default: its host name]
    #[arg(long, value_name = "NAME")]
    computer: Option<Label>,
    /// The CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The server's pin, which only a service key of its own can carry
    #[arg(long)]
    pin: Option<Digest>,
    /// The group: for a webhook, for an identity that several groups admit, or one of a key's
    #[arg(long)]
    group: Option<GroupName>,
    #[command(flatten)]
    sso: SsoOptions,
    #[command(flatten)]
    iam: AwsOptions,
}

/// Each of these options asks for single sign-on.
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
            (self.sso || self.provider.is_some()).then_some(Flow::Usual)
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
    let mut to = LoginAttempt {
        home,
        project: &project,
        server,
        group: args.group.as_ref(),
        every_group: args.group.is_none(),
        computer: args.computer.as_ref(),
        timeout: Client::TIMEOUT,
    };
    if let Some(method) = method_without_key(&args, &project).context("cannot log in")? {
        if project.protocol == Protocol::Webhook {
            return Err(
                Failure::new("the webhook takes no other identity than its service key")
                    .hint("use that key"),
            );
        }
        to.group = project.group.as_ref();
        return Ok(log_in(&to, method)?);
    }
    let owner = args
        .name
        .clone()
        .or(earlier.last().map(|login| login.owner.clone()));
    let use_key = |key| log_in_by_key(&to, key, owner.clone());
    match given_key(&project)? {
        Some(key) => Ok(use_key(key)?),
        None if terminal::is_interactive() => Ok(service_key::prompt(server, None, use_key)?),
        None => Err(Failure::new("there is no service key to log in with")
            .hint("pipe it in, set DEVVM_SERVICE_KEY, or run this on a terminal")),
    }
}

/// `None` if the login is to be by a service key.
fn method_without_key(args: &Args, project: &Project) -> Result<Option<LoginMethod>> {
    match args.sso.flow() {
        Some(flow) => Ok(Some(LoginMethod::Sso(flow))),
        None if args.iam.aws => Ok(Some(LoginMethod::Aws(args.iam.prover()?))),
        None => LoginMethod::configured(project, &args.iam),
    }
}

fn log_in(to: &LoginAttempt, method: LoginMethod) -> Result<(), CallError> {
    let _lock = Login::lock(to.home)?;
    let session = Session::log_in(to, method)?;
    removal_queue::flush_backed_off(to.home, &session.login);
    Ok(())
}

fn log_in_by_key(
    to: &LoginAttempt,
    key: ServiceKey,
    owner: Option<Label>,
) -> Result<(), CallError> {
    let Some(webhook) = Webhook::of(to.project)? else {
        return log_in(to, LoginMethod::Key(key, owner));
    };
    let _lock = Login::lock(to.home)?;
    webhook.check(to.timeout).context("cannot log in")?;
    webhook.store_key(to.home, key, owner)?;
    terminal::note(
        "Kept the service key, in a file that only you can read. The webhook cannot say if it is right.",
    );
    Ok(())
}

fn given_key(project: &Project) -> Result<Option<ServiceKey>> {
    if let Some(key) = input::service_key_from_environment()? {
        return Ok(Some(key));
    }
    if !std::io::stdin().is_terminal() {
        let piped = match project.service_key {
            None => input::read_stdin()?,
            Some(_) => input::read_stdin_if_ready()?.unwrap_or_else(|| {
                terminal::note("No key came on standard input, so using the one in devvm.toml.");
                String::new()
            }),
        };
        if !piped.trim().is_empty() {
            return input::service_key(&piped, "standard input").map(Some);
        }
    }
    Ok(project.service_key.clone())
}
