//! `devvm-agent join`

use std::io::IsTerminal;
use std::path::PathBuf;

use devvm_local::{Context, Failure, Result, input, terminal, trust};
use devvm_protocol::{Endpoint, Label, ServerUrl, ServiceKey, Ticket};

use crate::guest::Guest;
use crate::identity::State;
use crate::registration::{self, Offer};
use crate::set_up;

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
        Credential::Ticket(ticket) => Ok(Offer::from_ticket(*ticket)),
        Credential::Key(url, key) => {
            let trust = trust::choose(&key, None, args.ca_file.as_deref())?;
            Offer::from_key(guest, &state, Endpoint { url, trust }, key, args.name)
        }
    };
    offer
        .and_then(|offer| registration::register(guest, &mut state, &offer))
        .context("cannot enrol this guest")?;

    let identity = state.require_enrolled()?.identity.clone();
    let pinged = set_up::finish(guest, &mut state)?;
    if args.json {
        let (id, group) = (identity.id, identity.group);
        return terminal::json(&serde_json::json!({ "id": id, "group": group, "pinged": pinged }));
    }
    terminal::print(identity.id)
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
