//! Putting a machine on record, and getting what lets its guest join: a server's pass, or an id for
//! the webhook.

use std::path::PathBuf;
use std::time::Instant;

use devvm_client::Client;
use devvm_local::{Failure, Result};
use devvm_protocol::message::{TicketGrant, TicketRequest};
use devvm_protocol::{Address, Code, HookTicket, Label, VmId};

use super::{housekeeping, removal_queue};
use crate::login::CallError;
use crate::state::{
    Attachment, Destination, Home, HomePointer, JoinedBy, MachineRecord, Project, VagrantFolder,
    WebhookKey,
};
use crate::tools::vagrant;
use crate::webhook::Webhook;

/// A machine that wants to join, as the command line describes it.
pub struct MachineSpec {
    pub reference: String,
    pub folder: Option<PathBuf>,
    /// What the server shows as the machine's project.
    pub project: Option<Label>,
    pub name: Option<Label>,
    /// Absent if the machine is not Vagrant's.
    pub vagrant_folder: Option<VagrantFolder>,
    pub attachment: Option<Attachment>,
}

/// What lets the guest join.
pub enum Authorization {
    Pass(TicketGrant),
    Webhook(Box<HookTicket>),
    /// The server is away. Whether the guest is enrolled already is for its agent to say.
    None,
}

/// A machine that is `known` has had a ticket before. Such a machine can come up without the
/// server, so the server gets only a short time, counted from `started`.
pub fn for_server(
    home: &Home,
    project: &Project,
    machine: &MachineSpec,
    known: Option<MachineRecord>,
    started: Instant,
) -> Result<(MachineRecord, Authorization)> {
    let no_ticket = |error: CallError| Failure::from(error).within("cannot get a ticket");
    let Some(known) = known else {
        removal_queue::flush_before_joining(home);
        return ask_for_pass(home, project, machine, Client::TIMEOUT).map_err(no_ticket);
    };
    let may_be_enrolled =
        project.group.as_ref() == Some(&known.group) && !known.joined_by.is_webhook();
    let answer = match ask_for_pass(home, project, machine, Client::SHORT_TIMEOUT) {
        Ok(answer) => answer,
        Err(CallError::Unavailable(failure)) if may_be_enrolled => {
            failure
                .within("going on without the server, which works if the VM is enrolled")
                .warn();
            (known, Authorization::None)
        }
        Err(error) => return Err(no_ticket(error)),
    };
    removal_queue::flush_and_summarize(
        home,
        Client::SHORT_TIMEOUT.saturating_sub(started.elapsed()),
    );
    Ok(answer)
}

/// The id is on the disk before any guest gets it, so that a destroy can always name the VM.
pub fn for_webhook(
    home: &Home,
    project: &Project,
    machine: &MachineSpec,
    webhook: &Webhook,
    guest_server: Option<&Address>,
) -> Result<(MachineRecord, Authorization)> {
    let Webhook {
        endpoint,
        membership,
    } = webhook;
    let master = webhook.master(project, guest_server)?;
    let WebhookKey { key, owner, .. } = webhook.key(home, project)?;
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
        .get_or_insert_with(|| VmId::generate(&membership.prefix))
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
    Ok((record, Authorization::Webhook(Box::new(ticket))))
}

impl MachineSpec {
    fn pointer(&self, home: &Home) -> Option<HomePointer> {
        HomePointer::find(self.vagrant_folder.as_ref()?, home, &self.reference)
    }

    fn note_ticket(&self, home: &Home, record: &mut MachineRecord) -> Result<()> {
        vagrant::mark(record, self.vagrant_folder.as_ref())?;
        record.project.clone_from(&self.folder);
        record.name.clone_from(&self.name);
        record.attached.clone_from(&self.attachment);
        record.ticketed = true;
        if let Some(pointer) = self.pointer(home).filter(|it| it.machine != record.id()) {
            record.replaces = Some(pointer.machine);
        }
        record.update(home, |stored| stored.clone_from(record))?;
        match &self.vagrant_folder {
            Some(folder) => HomePointer::write(folder, home, record),
            None => Ok(()),
        }
    }
}

fn ask_for_pass(
    home: &Home,
    project: &Project,
    machine: &MachineSpec,
    timeout: std::time::Duration,
) -> Result<(MachineRecord, Authorization), CallError> {
    let (session, (mut record, grant)) =
        housekeeping::around_call(home, project, timeout, |session| {
            if MachineRecord::find(home, &machine.reference)?
                .is_some_and(|old| !old.belongs_with(&session.login))
            {
                // The machine is about to give up its VM for one in another group, so that must
                // work.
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
    Ok((record, Authorization::Pass(grant)))
}
