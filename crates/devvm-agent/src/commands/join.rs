//! `devvm-agent join`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_local::{Context, Failure, Result, input, terminal, trust};
use devvm_protocol::client::Client;
use devvm_protocol::{Digest, Endpoint, HookTicket, Label, ServerUrl, ServiceKey, Ticket};

use crate::guest::Guest;
use crate::identity::{Enrolled, Owed, State};
use crate::registration::{self, Offer};
use crate::{set_up, sign_in, webhook};

#[derive(clap::Args)]
pub struct Args {
    /// Join this server with a service key, from DEVVM_SERVICE_KEY or standard input
    #[arg(long, value_name = "URL", env = "DEVVM_SERVER")]
    server: Option<ServerUrl>,
    /// With --server: the owner's name to show to the operator
    #[arg(long, requires = "server")]
    name: Option<Label>,
    /// With --server: the CA of an operator's own certificate (PEM)
    #[arg(long, value_name = "FILE", requires = "server")]
    ca_file: Option<PathBuf>,
    /// With --server: its pin, for an imported key, which carries none
    #[arg(long, requires = "server")]
    pin: Option<Digest>,
    /// With --server: this guest is new from an image, so a minion id and key in it are not its own
    #[arg(long, requires = "server")]
    fresh: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

enum Credential {
    Ticket(Box<Ticket>),
    Key(ServerUrl, ServiceKey),
}

pub fn run(guest: &Guest, args: Args) -> Result<()> {
    let credential = read_credential(args.server)?;
    let _lock = guest.lock()?;
    let mut state = State::read(guest)?;
    let offer = match credential {
        Credential::Ticket(ticket) => match &ticket.hook {
            Some(hook) => {
                let pinged = by_webhook(guest, &mut state, &ticket, hook)
                    .context("cannot enrol this guest")?;
                return print(&state, pinged, args.json);
            }
            None => Ok(Offer::from_ticket(*ticket)),
        },
        Credential::Key(url, key) => {
            let trust = trust::choose(&key, args.pin, args.ca_file.as_deref())?;
            Offer::from_key(guest, &state, Endpoint { url, trust }, key, args.name, args.fresh)
        }
    };
    offer
        .and_then(|offer| registration::register(guest, &mut state, &offer))
        .context("cannot enrol this guest")?;
    let pinged = set_up::finish(guest, &mut state, None)?;
    print(&state, pinged, args.json)
}

fn by_webhook(
    guest: &Guest,
    state: &mut State,
    ticket: &Ticket,
    hook: &HookTicket,
) -> Result<bool> {
    let knock = webhook::enrol(guest, state, ticket, hook)?;
    let Enrolled { identity, master, owed, .. } = state.require_enrolled()?;
    if *owed == Owed::Nothing {
        match knock.once(Client::HASTY) {
            Err(error) if error.is_outage() => registration::warn_of_outage(error, &identity.id),
            // Its key was deleted, or a restored snapshot's id has had another key since.
            _ if sign_in::attempt(master, &identity.id, identity.key.public())
                .is_ok_and(|accepted| !accepted) =>
            {
                knock.start_over()?;
                set_up::owe(guest, state, Owed::Restart)?;
            }
            called => called?,
        }
    }
    set_up::finish(guest, state, Some(&knock))
}

fn print(state: &State, pinged: bool, json: bool) -> Result<()> {
    let identity = &state.require_enrolled()?.identity;
    if json {
        let (id, group) = (&identity.id, &identity.group);
        return terminal::json(&serde_json::json!({ "id": id, "group": group, "pinged": pinged }));
    }
    terminal::print(&identity.id)
}

fn read_credential(server: Option<ServerUrl>) -> Result<Credential> {
    if let Some(url) = &server
        && let Some(key) = input::service_key_from_environment()?
    {
        return Ok(Credential::Key(url.clone(), key));
    }
    let ways = "pipe in the output of `devvm up`; or give --server URL and a service key, in \
                DEVVM_SERVICE_KEY or on standard input";
    if std::io::stdin().is_terminal() {
        return Err(Failure::new("there is no ticket or service key to join with").hint(ways));
    }
    let text = input::read_stdin()?;
    // A ticket names its own server, whatever DEVVM_SERVER says.
    match (text.parse(), server) {
        (Ok(ticket), _) => Ok(Credential::Ticket(Box::new(ticket))),
        (Err(_), Some(url)) => {
            Ok(Credential::Key(url, input::service_key(&text, "standard input")?))
        }
        (Err(error), None) => {
            Err(Failure::new("cannot use the ticket on standard input").cause(error).hint(ways))
        }
    }
}
