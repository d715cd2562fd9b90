//! `devvm-agent join`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_client::{iam, trust};
use devvm_local::choices::ChoiceOptions;
use devvm_local::{Context, Failure, Result, input, terminal};
use devvm_protocol::apply::ApplyRequest;
use devvm_protocol::{
    Address, Digest, Endpoint, GroupName, IdToken, Label, MinionChoices, ServiceKey, Ticket,
};
use serde_json::json;

use crate::identity::IdentityFile;
use crate::join::set_up::MinionStatus;
use crate::join::{
    DirectCredential, JoinOptions, JoinPlan, JoinTarget, TagOptions, registration, set_up,
};
use crate::report::{self, hooks};
use crate::states::own_pillar;
use crate::system::Guest;
use crate::webhook;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("direct").multiple(true).args(["server", "aws"]))]
pub struct Args {
    /// Join this server, by its URLs or a discovery string. Without --aws, a service key comes from
    /// DEVVM_SERVICE_KEY or standard input, or a CI job's token from DEVVM_ID_TOKEN
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER", hide_env_values = true)]
    server: Option<Address>,
    /// With a service key: the owner's name to show to the operator
    #[arg(long, requires = "server", conflicts_with = "aws")]
    name: Option<Label>,
    /// The CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE", requires = "direct")]
    ca_file: Option<PathBuf>,
    /// The server's pin, which only a service key of its own can carry
    #[arg(long, requires = "direct")]
    pin: Option<Digest>,
    /// This guest is new from an image, so a minion id and key in it are not its own
    #[arg(long, requires = "direct")]
    fresh: bool,
    /// Leave the hostname as it is. Otherwise the id becomes the hostname
    #[arg(long)]
    keep_hostname: bool,
    #[command(flatten)]
    choices: ChoiceOptions,
    /// Restart the minion even if it seems connected, as it does after a suspend or a snapshot
    #[arg(long, env = "DEVVM_RESTART_MINION", hide_env_values = true)]
    restart_minion: bool,
    /// Wait for any state run that is under way, even if this join did not start it
    #[arg(long, env = "DEVVM_WAIT_FOR_STATES", hide_env_values = true)]
    wait_for_states: bool,
    #[command(flatten)]
    iam: iam::AwsOptions,
    /// The group, if several admit this identity or key
    #[arg(long, requires = "direct")]
    group: Option<GroupName>,
    #[command(flatten)]
    tags: TagOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What the command line, the environment or standard input gave to join with.
enum Input {
    Ticket(Box<Ticket>),
    Key(Address, ServiceKey),
    IdToken(Address, IdToken),
    Aws(JoinTarget),
}

pub fn run(guest: &Guest, args: Args) -> Result<()> {
    let choices = args.choices.check()?;
    let credential = match args.server {
        Some(server) if args.iam.aws => Input::Aws(JoinTarget {
            server,
            group: None,
            pin: None,
        }),
        None if args.iam.aws => Input::Aws(args.tags.join_target()?),
        server => read_credential(server)?,
    };
    let lock = guest.lock()?;
    let mut stored = IdentityFile::read(guest)?;
    let mut join = JoinOptions {
        is_confirmed: false,
        keep_hostname: args.keep_hostname,
        choices,
        must_restart: args.restart_minion,
        wait_for_states: args.wait_for_states,
        webhook: None,
        highstate: None,
    };
    let mut replaced = Vec::new();
    let ca_file = args.ca_file.as_deref();
    let plan = match credential {
        Input::Ticket(ticket) => {
            let options = ticket.options.clone();
            join.keep_hostname |= options.keep_hostname;
            join.highstate = options.highstate.map(|run| ApplyRequest {
                run: Some(run),
                ..ApplyRequest::default()
            });
            own_pillar::store(guest, options.pillar)?;
            if join.choices == MinionChoices::default() {
                join.choices = options.minion;
            }
            if let Some(hook) = &ticket.hook {
                let (call, is_confirmed) = webhook::enrol(guest, &mut stored, &ticket, hook)
                    .context("cannot enrol this guest")?;
                join.is_confirmed = is_confirmed;
                join.webhook = Some(&call);
                let minion = set_up::finish_join(guest, &mut stored, &join, lock)
                    .context("cannot enrol this guest")?;
                return print(guest, &stored, &join, &minion, args.json);
            }
            if let Some(machine) = options.replaces {
                replaced = registration::identities_of(machine, guest, &stored);
            }
            // A minion that had lost its key may still hold a connection, or have given up.
            join.must_restart |= ticket.pass.is_some() && !ticket.active;
            Ok(JoinPlan::from_ticket(*ticket))
        }
        Input::IdToken(server, token) => {
            let endpoint = Endpoint::new(server, trust::given(args.pin, ca_file)?);
            let presented = DirectCredential::IdToken(token, args.group);
            JoinPlan::direct(guest, &stored, &endpoint, &presented, args.fresh)
        }
        Input::Key(server, key) => {
            let endpoint = trust::for_key(&server, &key, args.pin, ca_file)?;
            JoinPlan::direct(
                guest,
                &stored,
                &endpoint,
                &DirectCredential::Key(key, args.name, args.group),
                args.fresh,
            )
        }
        Input::Aws(JoinTarget { server, group, pin }) => {
            let endpoint = Endpoint::new(server, trust::given(args.pin.or(pin), ca_file)?);
            let presented = DirectCredential::Aws(args.iam.prover()?, args.group.or(group));
            JoinPlan::direct(guest, &stored, &endpoint, &presented, args.fresh)
        }
    };
    let plan = plan.context("cannot enrol this guest")?;
    let registered = registration::register(guest, &mut stored, &plan);
    plan.end();
    join.is_confirmed = registered.context("cannot enrol this guest")?;
    registration::give_up(&replaced, &stored);
    let minion = set_up::finish_join(guest, &mut stored, &join, lock);
    // Also after a failure, which the report may explain.
    if join.is_confirmed {
        report::send_or_warn(guest, &stored);
    }
    print(guest, &stored, &join, &minion?, args.json)
}

fn print(
    guest: &Guest,
    stored: &IdentityFile,
    join: &JoinOptions,
    minion: &MinionStatus,
    json: bool,
) -> Result<()> {
    let identity = &stored.require_enrolled()?.identity;
    if json {
        let mut printed = json!(set_up::joined(guest, stored, join, minion.connected)?);
        printed["group"] = json!(identity.group);
        printed["pinged"] = json!(minion.pinged);
        printed["highstate"] = json!(
            hooks::last_highstate(guest)
                .as_ref()
                .map(report::highstate_json)
        );
        if let Some(run) = &minion.run {
            printed["run"] = json!(run);
        }
        return terminal::json(&printed);
    }
    terminal::print(&identity.id)
}

fn read_credential(server: Option<Address>) -> Result<Input> {
    if let Some(url) = &server
        && let Some(key) = input::service_key_from_environment()?
    {
        return Ok(Input::Key(url.clone(), key));
    }
    if let Some(url) = &server
        && let Some(token) = input::id_token_from_environment()?
    {
        return Ok(Input::IdToken(url.clone(), token));
    }
    let ways = "pipe in the output of `devvm up`; or give --server URL and a service key, in \
                DEVVM_SERVICE_KEY or on standard input; or give --aws";
    if std::io::stdin().is_terminal() {
        return Err(Failure::new("there is no ticket or service key to join with").hint(ways));
    }
    let text = input::read_stdin()?;
    // A ticket names its own server, whatever DEVVM_SERVER says.
    match (text.parse(), server) {
        (Ok(ticket), _) => Ok(Input::Ticket(Box::new(ticket))),
        (Err(_), Some(url)) => Ok(Input::Key(
            url,
            input::service_key(&text, "standard input")?,
        )),
        (Err(error), None) => Err(Failure::new("cannot use the ticket on standard input")
            .cause(error)
            .hint(ways)),
    }
}
