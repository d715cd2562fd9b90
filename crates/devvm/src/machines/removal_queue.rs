//! The queue of destroyed machines that their servers have yet to hear of. A removal takes only the
//! machine token, and so works after a logout and with a locked keyring.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{Code, VmId};
use jiff::Timestamp;

use crate::state::{Home, JoinedBy, Login, MachineRecord, WebhookKey};
use crate::webhook::unregister;

/// Tries each server whose records are `chosen`, within `timeout`. Returns the records that are
/// left, each with the reason.
fn flush(
    home: &Home,
    timeout: Duration,
    chosen: impl Fn(&[MachineRecord]) -> bool,
) -> Result<Vec<(MachineRecord, Failure)>> {
    let deadline = Instant::now() + timeout;
    let logins = Login::all(home, None, None).unwrap_or_default();
    let mut by_server = BTreeMap::<_, Vec<_>>::new();
    // The newest machine first, since that is most likely the one that was just destroyed.
    for mut record in MachineRecord::destroyed(home)?.into_iter().rev() {
        refresh_address(home, &logins, &mut record)?;
        by_server
            .entry(record.endpoint.address.to_string())
            .or_default()
            .push(record);
    }
    by_server.retain(|_, records| chosen(records));
    // A thread for each server, so that one that is away does not use up the others' time.
    Ok(std::thread::scope(|scope| {
        let work = |records| scope.spawn(move || send_to_server(home, records, deadline));
        let threads: Vec<_> = by_server.into_values().map(work).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_default())
            .collect()
    }))
}

fn refresh_address(home: &Home, logins: &[Login], record: &mut MachineRecord) -> Result<()> {
    // The server may have moved since the record was written.
    if let Some(login) = logins.iter().find(|login| record.belongs_with(login)) {
        record.follow(login);
    }
    // Or the webhook's key may have changed.
    if record.joined_by.is_webhook()
        && let Some(stored) =
            WebhookKey::all(home, Some(&record.endpoint.address), Some(&record.group))?.pop()
    {
        record.joined_by = JoinedBy::Webhook(stored.key);
    }
    Ok(())
}

/// For a removal that may not wait in the queue.
pub fn remove_now(home: &Home, mut record: MachineRecord) -> Result<()> {
    refresh_address(home, &Login::all(home, None, None)?, &mut record)?;
    let reply = send_removal(&Client::new(&record.endpoint, Client::TIMEOUT)?, &record)?;
    finish_removal(&record, &reply, Client::TIMEOUT)?;
    match reply {
        RemovalReply::Refused => Err(Failure::new("its key is still on the master")
            .hint("run `vagrant provision` with the server's devvm.toml, and try again")),
        _ => Ok(()),
    }
}

/// For commands that have just destroyed something: says what is left waiting, and why.
pub fn flush_and_warn(home: &Home, timeout: Duration) -> Result<()> {
    let waiting = flush(home, timeout, has_any_due)?;
    if let [(_, why), _, ..] = waiting.as_slice() {
        Failure::new(format_args!(
            "the removals of {} machines are queued, and `devvm list` shows them: {why}",
            waiting.len()
        ))
        .warn();
        return Ok(());
    }
    for (record, why) in waiting {
        let what = record
            .vm
            .map_or("a machine's VM".to_owned(), |id| id.to_string());
        why.within(format_args!("the removal of {what} is queued"))
            .hint("a later devvm command delivers it; `devvm prune --drop-queued` gives it up")
            .warn();
    }
    Ok(())
}

/// For commands whose own work is something else, and must go on whatever happens here.
///
/// In an outage only one record's try counts, so a server rests while any of its records does.
pub fn flush_and_summarize(home: &Home, timeout: Duration) {
    summarize(flush(home, timeout, |records| records.iter().all(is_due)));
}

/// The same before a new machine joins, for which what is gone must not count against the quota.
pub fn flush_before_joining(home: &Home) {
    summarize(flush(home, Client::SHORT_TIMEOUT, has_any_due));
}

fn summarize(waiting: Result<Vec<(MachineRecord, Failure)>>) {
    match waiting.map(|waiting| waiting.len()) {
        Ok(0) => {}
        Ok(1) => terminal::note("The removal of 1 destroyed machine is still queued."),
        Ok(count) => terminal::note(format_args!(
            "The removals of {count} destroyed machines are still queued."
        )),
        Err(failure) => failure.warn(),
    }
}

/// For a command that has just reached this login's server: removals for that server stop backing
/// off.
pub fn flush_backed_off(home: &Home, login: &Login) {
    let chosen = |records: &[MachineRecord]| {
        records.iter().any(|it| it.belongs_with(login)) && !records.iter().all(is_due)
    };
    if let Err(failure) = flush(home, Client::SHORT_TIMEOUT, chosen) {
        failure.warn();
    }
}

/// For a login whose server has just been found at a new address.
pub fn flush_for(home: &Home, login: &Login) {
    if let Err(failure) = flush(home, Client::SHORT_TIMEOUT, |records| {
        records.iter().any(|record| record.belongs_with(login))
    }) {
        failure.warn();
    }
}

fn has_any_due(records: &[MachineRecord]) -> bool {
    records.iter().any(is_due)
}

fn is_due(record: &MachineRecord) -> bool {
    !record.failed_tries.is_waiting(Timestamp::now())
}

fn send_to_server(
    home: &Home,
    records: Vec<MachineRecord>,
    deadline: Instant,
) -> Vec<(MachineRecord, Failure)> {
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let mut outage: Option<Failure> = None;
    let mut waiting = Vec::new();
    for record in records {
        if time_left().is_zero() {
            outage.get_or_insert_with(|| Failure::new("this command has no more time for it"));
        }
        // A removal that is never sent has not failed.
        if let Some(why) = &outage {
            waiting.push((record, why.clone()));
            continue;
        }
        let client = Client::new(&record.endpoint, time_left());
        let reply = client.and_then(|client| send_removal(&client, &record));
        let reply = reply.map_err(|error| {
            let answered = error.problem().is_some() || error.is_another_server();
            let failure = Failure::from(error);
            outage = (!answered).then(|| failure.clone());
            failure
        });
        let finished = reply.and_then(|reply| finish_removal(&record, &reply, time_left()));
        if let Err(why) = finished.and_then(|()| record.forget(home)) {
            if let Err(failure) = record.count_failure(home) {
                failure.warn();
            }
            waiting.push((record, why));
        }
    }
    waiting
}

/// Fails if the server has yet to learn of the machine.
fn finish_removal(record: &MachineRecord, reply: &RemovalReply, timeout: Duration) -> Result<()> {
    if let Some(former) = &record.former
        && !matches!(reply, RemovalReply::Known { removed: Some(id) } if *id == former.id)
    {
        unregister::from_former(former, timeout);
    }
    match reply {
        RemovalReply::Unknown if record.ticketed => Err(unknown_to_server()),
        _ => Ok(()),
    }
}

enum RemovalReply {
    /// With the id that is known to be off the master.
    Known { removed: Option<VmId> },
    /// The server may have lost its registry, while the master still has the key. So a record that
    /// has had a ticket stays queued, for when the operator has brought the registry back.
    Unknown,
    /// The VM is not the webhook's to remove, and never will be.
    Refused,
}

fn send_removal(
    client: &Client,
    record: &MachineRecord,
) -> Result<RemovalReply, devvm_client::Error> {
    if let JoinedBy::Webhook(key) = &record.joined_by {
        let Some(id) = &record.vm else {
            return Ok(RemovalReply::Known { removed: None });
        };
        match unregister::send(client, id, key) {
            Ok(()) => terminal::note(format_args!("Asked the webhook to remove {id}.")),
            // Only a devvm server's hook refuses in these two ways.
            Err(error) if error.code() == Some(Code::UnknownVm) => {
                return Ok(RemovalReply::Unknown);
            }
            Err(error) if error.code() == Some(Code::NotYourVm) => {
                Failure::from(error)
                    .within(format_args!("the key of {id} is still on the master"))
                    .warn();
                return Ok(RemovalReply::Refused);
            }
            Err(error) => return Err(error),
        }
        return Ok(RemovalReply::Known { removed: None });
    }
    let removal = client.destroy_machine(&record.token)?;
    if !removal.known {
        return Ok(RemovalReply::Unknown);
    }
    if let Some(id) = &removal.id {
        terminal::note(format_args!("Removed {id}: its key is off the master."));
    }
    Ok(RemovalReply::Known {
        removed: removal.id,
    })
}

fn unknown_to_server() -> Failure {
    Failure::new("the server has no record of its last VM, whose key may be on the master").cause(
        "if its database is from a backup, `devvm-server doctor` names such keys, and `salt-key -d` \
         removes them",
    )
}
