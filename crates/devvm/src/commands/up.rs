//! `devvm up`

use std::path::PathBuf;
use std::time::Instant;

use clap::builder::NonEmptyStringValueParser;
use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::client::Client;
use devvm_protocol::message::{TicketGrant, TicketRequest};
use devvm_protocol::{
    Address, Code, Endpoint, HookTicket, Label, MachineOptions, Prefix, Ticket, TicketWithOptions,
    VmId,
};

use crate::call_error::CallError;
use crate::home::Home;
use crate::joined_by::JoinedBy;
use crate::machine_record::{Destination, MachineRecord};
use crate::other_home::Pointer;
use crate::predecessors::{self, Successor};
use crate::project::{self, Project, ServerOptions};
use crate::queue;
use crate::session::Session;
use crate::vagrant::{self, MachineFolder};
use crate::webhook::{Hook, KeptKey};

#[derive(clap::Args)]
pub struct Args {
    /// The provider's id of the machine: any text
    #[arg(long, value_name = "REF", value_parser = NonEmptyStringValueParser::new())]
    machine: String,
    #[command(flatten)]
    options: ServerOptions,
    /// The Vagrantfile's folder. A new REF for the same project and name replaces the old machine
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The machine's name in the Vagrantfile
    #[arg(long)]
    name: Option<Label>,
    /// The server's address as the guest sees it
    #[arg(long, value_name = "URL")]
    guest_server: Option<Address>,
    /// The machine was just made from its box, so any minion id and key in it are not its own
    #[arg(long)]
    fresh: bool,
    /// Leave the guest's hostname as it is. Otherwise the id becomes the hostname
    #[arg(long)]
    keep_hostname: bool,
    /// The Vagrantfile's `config.vm.hostname`
    #[arg(long, hide = true, env = "DEVVM_VAGRANT_HOSTNAME")]
    vagrant_hostname: Option<String>,
}

/// A machine, as the command line describes it.
struct Machine {
    reference: String,
    folder: Option<PathBuf>,
    project: Option<Label>,
    name: Option<Label>,
    /// Absent if it is not Vagrant's.
    vagrant_folder: Option<MachineFolder>,
}

/// What lets the guest join.
enum Admission {
    Pass(TicketGrant),
    Webhook(Box<HookTicket>),
    /// The server is away. Whether the guest is enrolled already is for its agent to say.
    Nothing,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let started = Instant::now();
    let mut project = Project::find(args.project.as_deref(), args.options)?;
    let folder = args.project.as_deref().map(project::folder).transpose()?;
    let label = folder
        .as_ref()
        .map(|path| Label::from_tail(&path.to_string_lossy()))
        .transpose();
    let name = args.name.as_ref().map(Label::as_str);
    let machine = Machine {
        vagrant_folder: vagrant::find_folder(&args.machine, folder.as_deref(), name),
        reference: args.machine,
        project: label.context("cannot use the project's folder as its name")?,
        folder,
        name: args.name,
    };

    if let Some(folder) = &machine.vagrant_folder {
        Pointer::adopt_record(folder, home)?;
    }
    let known = MachineRecord::find(home, &machine.reference)?.filter(|record| record.ticketed);
    if let Some(record) = &known {
        project
            .server
            .get_or_insert_with(|| record.endpoint.address.clone());
        project.group.get_or_insert_with(|| record.group.clone());
    }
    if let (Some(folder), Some(name)) = (&machine.folder, &machine.name) {
        let successor = Successor {
            reference: &machine.reference,
            is_new: known.is_none(),
            is_vagrants: machine.vagrant_folder.is_some(),
        };
        predecessors::queue_if_gone(home, folder, name, Some(&successor))?;
    }
    let guest_server = args.guest_server.or(project.guest_server.clone());
    let (record, admission) = match Hook::of(&project)? {
        Some(hook) => {
            queue::deliver_in_passing(home, Client::HASTY);
            for_webhook(home, &project, &machine, &hook, guest_server.as_ref())?
        }
        None => for_server(home, &project, &machine, known, started)?,
    };

    let named = args.vagrant_hostname.as_deref();
    let has_own_name = named.is_some_and(|name| !is_an_id(name, &record.prefix));
    let mut options = MachineOptions::default();
    options.keep_hostname = args.keep_hostname || has_own_name;
    options.replaces = record.replaces;
    let ticket = ticket(record, admission, guest_server, args.fresh)?;
    terminal::print(TicketWithOptions::new(ticket, options).expose())
}

/// A machine that is `known` has had a ticket before. It can come up without the server, so it
/// waits only briefly, counted from `started`.
fn for_server(
    home: &Home,
    project: &Project,
    machine: &Machine,
    known: Option<MachineRecord>,
    started: Instant,
) -> Result<(MachineRecord, Admission)> {
    let no_ticket = |error: CallError| Failure::from(error).within("cannot get a ticket");
    let Some(known) = known else {
        // Before the ticket, so that what is gone does not count against the quota.
        queue::deliver_in_passing(home, Client::HASTY);
        return ask_for_pass(home, project, machine, Client::PATIENT).map_err(no_ticket);
    };
    let may_be_enrolled =
        project.group.as_ref() == Some(&known.group) && !known.joined_by.is_webhook();
    let answer = match ask_for_pass(home, project, machine, Client::HASTY) {
        Ok(answer) => answer,
        Err(CallError::Unavailable(failure)) if may_be_enrolled => {
            failure
                .within("going on without the server, which works if the VM is enrolled")
                .warn();
            (known, Admission::Nothing)
        }
        Err(error) => return Err(no_ticket(error)),
    };
    queue::deliver_in_passing(home, Client::HASTY.saturating_sub(started.elapsed()));
    Ok(answer)
}

/// The recipe's Vagrantfiles draw such a hostname anew at each command, so it is nobody's choice.
fn is_an_id(hostname: &str, prefix: &Prefix) -> bool {
    let first_label = hostname.split('.').next().unwrap_or_default();
    VmId::from_pasted(first_label).is_ok_and(|id| id.prefix() == *prefix)
}

fn ticket(
    record: MachineRecord,
    admission: Admission,
    guest_server: Option<Address>,
    fresh: bool,
) -> Result<Ticket> {
    let machine = record.id();
    let MachineRecord {
        endpoint,
        server_id,
        group,
        prefix,
        ..
    } = record;
    // The guest is given what the host has found, and so needs no AWS credentials of its own.
    let address = match guest_server {
        Some(address) => address,
        None if endpoint.found.is_empty() => Address::Listed(project::urls(&endpoint.address)?),
        None => Address::Listed(endpoint.found),
    };
    let endpoint = Endpoint::new(address, endpoint.trust);
    let (pass, active, hook) = match admission {
        Admission::Pass(grant) => (Some(grant.pass), grant.active, None),
        Admission::Webhook(hook) => (None, false, Some(*hook)),
        Admission::Nothing => (None, false, None),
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
    })
}

/// The id is on the disk before any guest has it, so that a destroy can always name it.
fn for_webhook(
    home: &Home,
    project: &Project,
    machine: &Machine,
    hook: &Hook,
    guest_server: Option<&Address>,
) -> Result<(MachineRecord, Admission)> {
    let Hook {
        endpoint,
        membership,
    } = hook;
    let master = hook.master(project, guest_server)?;
    let KeptKey { key, owner, .. } = hook.key(home, project)?;
    let joined_by = JoinedBy::Webhook(key.clone());
    let destination = Destination {
        endpoint,
        membership,
        joined_by,
        owner: &owner,
    };
    let mut record = MachineRecord::ensure(home, &machine.reference, &destination)?;

    let reissued = record.vm.is_some();
    let id = record
        .vm
        .get_or_insert_with(|| VmId::draw(&membership.prefix))
        .clone();
    record.endpoint = endpoint.clone();
    record.joined_by = destination.joined_by;
    machine.note_ticket(home, &mut record)?;
    let ticket = HookTicket {
        key,
        id,
        reissued,
        master,
    };
    Ok((record, Admission::Webhook(Box::new(ticket))))
}

impl Machine {
    fn pointer(&self, home: &Home) -> Option<Pointer> {
        Pointer::find(self.vagrant_folder.as_ref()?, home, &self.reference)
    }

    fn note_ticket(&self, home: &Home, record: &mut MachineRecord) -> Result<()> {
        vagrant::mark(record, self.vagrant_folder.as_ref())?;
        record.project.clone_from(&self.folder);
        record.name.clone_from(&self.name);
        record.ticketed = true;
        if let Some(pointer) = self.pointer(home).filter(|it| it.machine != record.id()) {
            record.replaces = Some(pointer.machine);
        }
        record.update(home, |stored| stored.clone_from(record))?;
        match &self.vagrant_folder {
            Some(folder) => Pointer::leave(folder, home, record),
            None => Ok(()),
        }
    }
}

fn ask_for_pass(
    home: &Home,
    project: &Project,
    machine: &Machine,
    patience: std::time::Duration,
) -> Result<(MachineRecord, Admission), CallError> {
    let (session, (mut record, grant)) = Session::call(home, project, patience, |session| {
        if MachineRecord::find(home, &machine.reference)?
            .is_some_and(|old| !old.belongs_with(&session.login))
        {
            // The machine is about to give up its VM for one in another group, so that must work.
            session.client.membership(&session.token)?;
        }
        let ask = || -> Result<_> {
            let destination = Destination::from(&session.login);
            let record = MachineRecord::ensure(home, &machine.reference, &destination)?;
            let request = TicketRequest {
                machine_token: record.token.clone(),
                project: machine.project.clone(),
                name: machine.name.clone(),
            };
            Ok((record, session.client.ticket(&session.token, &request)))
        };
        let (mut record, mut answer) = ask()?;
        if answer
            .as_ref()
            .is_err_and(|error| error.code() == Some(Code::MachineDestroyed))
        {
            // The record is from a backup of this home, and its token serves no more.
            record.mark_destroyed(home)?;
            (record, answer) = ask()?;
        }
        Ok((record, answer?))
    })?;
    record.follow(&session.login);
    record.prefix = grant.prefix.clone();
    record.vm = grant.vm.clone();
    machine.note_ticket(home, &mut record)?;
    Ok((record, Admission::Pass(grant)))
}
