//! Making the ticket with which a machine's guest joins, for `devvm up` and `devvm attach`.

use std::time::Instant;

use devvm_client::Client;
use devvm_local::Result;
use devvm_local::choices::ChoiceOptions;
use devvm_protocol::{Address, Endpoint, MachineOptions, Prefix, Ticket, VmId};

use super::authorization::{self, Authorization, MachineSpec};
use super::removal_queue;
use crate::state::{Home, MachineRecord, Project, project};
use crate::webhook::Webhook;

#[derive(clap::Args)]
pub struct TicketOptions {
    /// The server's address as the guest sees it
    #[arg(long, value_name = "URL")]
    guest_server: Option<Address>,
    /// The machine was just made from its box, so any minion id and key in it are not its own
    #[arg(long)]
    pub fresh: bool,
    /// Leave the guest's hostname as it is. Otherwise the id becomes the hostname
    #[arg(long)]
    keep_hostname: bool,
    #[command(flatten)]
    pub choices: ChoiceOptions,
    /// The Vagrantfile's `config.vm.hostname`
    #[arg(long, hide = true, env = "DEVVM_VAGRANT_HOSTNAME")]
    vagrant_hostname: Option<String>,
}

/// A `project` that names no server or group is given those that the machine last joined.
pub fn issue(
    home: &Home,
    project: &mut Project,
    machine: &MachineSpec,
    wanted: TicketOptions,
) -> Result<(MachineRecord, Ticket)> {
    let started = Instant::now();
    let minion = wanted.choices.check()?;

    let known = MachineRecord::find(home, &machine.reference)?.filter(|record| record.ticketed);
    if let Some(record) = &known {
        project
            .server
            .get_or_insert_with(|| record.endpoint.address.clone());
        project.group.get_or_insert_with(|| record.group.clone());
    }
    let guest_server = wanted.guest_server.or(project.guest_server.clone());
    let (record, authorization) = match Webhook::of(project)? {
        Some(webhook) => {
            removal_queue::flush_and_summarize(home, Client::SHORT_TIMEOUT);
            authorization::for_webhook(home, project, machine, &webhook, guest_server.as_ref())?
        }
        None => authorization::for_server(home, project, machine, known, started)?,
    };

    let named = wanted.vagrant_hostname.as_deref();
    let has_own_name = named.is_some_and(|name| !is_an_id(name, &record.prefix));
    let options = MachineOptions {
        keep_hostname: wanted.keep_hostname || has_own_name,
        replaces: record.replaces,
        minion,
        ..MachineOptions::default()
    };
    let ticket = ticket(
        record.clone(),
        authorization,
        guest_server,
        wanted.fresh,
        options,
    )?;
    Ok((record, ticket))
}

/// The recipe's Vagrantfiles draw such a hostname anew at each command, so nobody has chosen it.
fn is_an_id(hostname: &str, prefix: &Prefix) -> bool {
    let first_label = hostname.split('.').next().unwrap_or_default();
    VmId::from_pasted(first_label).is_ok_and(|id| id.prefix() == *prefix)
}

fn ticket(
    record: MachineRecord,
    authorization: Authorization,
    guest_server: Option<Address>,
    fresh: bool,
    options: MachineOptions,
) -> Result<Ticket> {
    let machine = record.id();
    let MachineRecord {
        endpoint,
        server_id,
        group,
        prefix,
        ..
    } = record;
    let endpoint = for_guest(endpoint, guest_server)?;
    let (pass, active, hook) = match authorization {
        Authorization::Pass(grant) => (Some(grant.pass), grant.active, None),
        Authorization::Webhook(hook) => (None, false, Some(*hook)),
        Authorization::None => (None, false, None),
    };
    Ok(Ticket {
        endpoint,
        server_id,
        group,
        prefix,
        machine,
        pass,
        active,
        fresh,
        hook,
        options,
    })
}

fn for_guest(hosts: Endpoint, guest_server: Option<Address>) -> Result<Endpoint> {
    let address = match guest_server {
        Some(address) => address,
        None if hosts.urls().is_empty() => Address::Listed(project::urls(&hosts.address)?),
        // With what the host has found, the guest needs no AWS credentials of its own.
        None => Address::Listed(hosts.urls_to_try()),
    };
    let mut guests = Endpoint::new(address, hosts.trust);
    guests.announced.pins = hosts.announced.pins;
    Ok(guests)
}
