//! `devvm plugin check`

use std::path::PathBuf;
use std::time::Duration;

use devvm_client::Client;
use devvm_local::{Failure, Result};
use devvm_protocol::Address;
use devvm_protocol::people::Person;

use crate::machines::housekeeping;
use crate::state::{Home, Project, ServerOptions};
use crate::webhook::Webhook;

/// Short enough that `vagrant up` off the VPN fails soon, and long enough for a slow link.
const TIMEOUT: Duration = Client::SHORT_TIMEOUT.saturating_mul(2);

#[derive(clap::Args)]
pub struct Args {
    /// The Vagrantfile's folder
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[command(flatten)]
    options: ServerOptions,
    /// The Vagrantfile's `guest_server`, of which only the form is checked
    #[arg(
        long,
        value_name = "URL",
        env = "DEVVM_VAGRANT_GUEST_SERVER",
        hide_env_values = true
    )]
    guest_server: Option<Address>,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let project = Project::find(Some(&args.project), args.options)?;
    if let Some(webhook) = Webhook::of(&project)? {
        webhook.master(&project, args.guest_server.as_ref())?;
        webhook.key(home, &project)?;
        return webhook.check(TIMEOUT);
    }
    let (session, details) = housekeeping::around_call(home, &project, TIMEOUT, |session| {
        Ok(session.client.membership_details(&session.token)?)
    })?;
    match details.person.filter(|person| !person.may_enrol) {
        None => Ok(()),
        Some(Person { name, role, .. }) => Err(Failure::new(format_args!(
            "{name} is a {role} of {}, and may have no VMs there",
            session.login
        ))
        .hint("ask the server's operator for a rule in the group's `admit`")),
    }
}
