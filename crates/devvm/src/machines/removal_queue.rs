//! Telling servers of destroyed machines. It takes only the machine token, so it works after a
//! logout and with a locked keyring.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use devvm_client::Client;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{Code, VmId};
use jiff::Timestamp;

use crate::state::home::Home;
use crate::state::joined_by::JoinedBy;
use crate::state::logins::Login;
use crate::state::machine_record::{FormerHook, MachineRecord};
use crate::webhook::hook::{self as webhook, KeptKey};

/// Tries each server that has a `chosen` record, within `patience`. Returns the records that failed,
/// each with the reason.
fn deliver(
    home: &Home,
    patience: Duration,
    chosen: impl Fn(&MachineRecord) -> bool,
) -> Result<Vec<(MachineRecord, Failure)>> {
    let deadline = Instant::now() + patience;
    let logins = Login::all(home, None, None).unwrap_or_default();
    let mut by_server = BTreeMap::<_, Vec<_>>::new();
    for mut record in MachineRecord::destroyed(home)? {
        bring_up_to_date(home, &logins, &mut record)?;
        by_server
            .entry(record.endpoint.address.to_string())
            .or_default()
            .push(record);
    }
    by_server.retain(|_, records| records.iter().any(&chosen));
    // A thread for each server, so that one that is away does not use up the others' time.
    Ok(std::thread::scope(|scope| {
        let work = |records| scope.spawn(move || deliver_to_one(home, records, deadline));
        let threads: Vec<_> = by_server.into_values().map(work).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_default())
            .collect()
    }))
}

fn bring_up_to_date(home: &Home, logins: &[Login], record: &mut MachineRecord) -> Result<()> {
    // The server may have moved since the record was written.
    if let Some(login) = logins.iter().find(|login| record.belongs_with(login)) {
        record.follow(login);
    }
    // Or the webhook's key may have changed.
    if record.joined_by.is_webhook()
        && let Some(kept) =
            KeptKey::all(home, Some(&record.endpoint.address), Some(&record.group))?.pop()
    {
        record.joined_by = JoinedBy::Webhook(kept.key);
    }
    Ok(())
}

/// For a removal that may not wait in the queue.
pub fn remove_now(home: &Home, mut record: MachineRecord) -> Result<()> {
    bring_up_to_date(home, &Login::all(home, None, None)?, &mut record)?;
    let answer = tell(&Client::new(&record.endpoint, Client::TIMEOUT)?, &record)?;
    follow_up(&record, &answer, Client::TIMEOUT)?;
    match answer {
        Answer::Refused => Err(Failure::new("its key is still on the master")
            .hint("run `vagrant provision` with the server's devvm.toml, and try again")),
        _ => Ok(()),
    }
}

/// For commands that have just destroyed something: says what is left waiting, and why.
pub fn deliver_and_tell(home: &Home, patience: Duration) -> Result<()> {
    for (record, why) in deliver(home, patience, is_due)? {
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
pub fn deliver_in_passing(home: &Home, patience: Duration) {
    match deliver(home, patience, is_due).map(|waiting| waiting.len()) {
        Ok(0) => {}
        Ok(1) => terminal::note("The removal of 1 destroyed machine is still queued."),
        Ok(count) => terminal::note(format_args!(
            "The removals of {count} destroyed machines are still queued."
        )),
        Err(failure) => failure.warn(),
    }
}

/// For a command that has just reached this login's server: its removals need rest no longer.
pub fn deliver_resting(home: &Home, login: &Login) {
    let chosen = |record: &MachineRecord| record.belongs_with(login) && !is_due(record);
    if let Err(failure) = deliver(home, Client::SHORT_TIMEOUT, chosen) {
        failure.warn();
    }
}

/// For a login whose server has just been found at a new address.
pub fn deliver_to(home: &Home, login: &Login) {
    if let Err(failure) = deliver(home, Client::SHORT_TIMEOUT, |record| {
        record.belongs_with(login)
    }) {
        failure.warn();
    }
}

fn is_due(record: &MachineRecord) -> bool {
    !record.failed_tries.is_resting(Timestamp::now())
}

fn deliver_to_one(
    home: &Home,
    records: Vec<MachineRecord>,
    deadline: Instant,
) -> Vec<(MachineRecord, Failure)> {
    let mut away: Option<Failure> = None;
    let mut send = |record: &MachineRecord| {
        away.clone().map_or(Ok(()), Err)?;
        let patience = deadline.saturating_duration_since(Instant::now());
        let answer = tell(&Client::new(&record.endpoint, patience)?, record).map_err(|error| {
            let answered = error.problem().is_some() || error.is_another_server();
            let failure = Failure::from(error);
            away = (!answered).then(|| failure.clone());
            failure
        })?;
        let patience = deadline.saturating_duration_since(Instant::now());
        follow_up(record, &answer, patience)?;
        record.forget(home)
    };
    let mut waiting = Vec::new();
    for record in records {
        if let Err(why) = send(&record) {
            if let Err(failure) = record.count_failed_try(home) {
                failure.warn();
            }
            waiting.push((record, why));
        }
    }
    waiting
}

/// Fails if the server has yet to learn of the machine.
fn follow_up(record: &MachineRecord, answer: &Answer, patience: Duration) -> Result<()> {
    if let Some(former) = &record.former
        && !matches!(answer, Answer::Known { removed: Some(id) } if *id == former.id)
    {
        tell_former(former, patience);
    }
    match answer {
        Answer::Unknown if record.ticketed => Err(unknown_to_server()),
        _ => Ok(()),
    }
}

/// A failure keeps nothing queued, since that webhook may have been shut down for good.
fn tell_former(FormerHook { endpoint, key, id }: &FormerHook, patience: Duration) {
    let told = Client::new(endpoint, patience)
        .and_then(|client| client.hook(&webhook::unregistration(id, key)));
    if let Err(error) = told {
        Failure::from(error)
            .within(format_args!(
                "{id} may still be on the master that it first joined"
            ))
            .hint(format_args!(
                "if that is another master, its operator can run `salt-key -d {id}`"
            ))
            .warn();
    }
}

enum Answer {
    /// With the id that is known to be off the master.
    Known { removed: Option<VmId> },
    /// The server may have lost its registry, while the master still has the key. So a record that it
    /// gave a ticket for is kept, for when the operator has brought the registry back.
    Unknown,
    /// The VM is not the webhook's to remove, and never will be.
    Refused,
}

fn tell(client: &Client, record: &MachineRecord) -> Result<Answer, devvm_client::Error> {
    if let JoinedBy::Webhook(key) = &record.joined_by {
        let Some(id) = &record.vm else {
            return Ok(Answer::Known { removed: None });
        };
        match client.hook(&webhook::unregistration(id, key)) {
            Ok(_) => terminal::note(format_args!("Asked the webhook to remove {id}.")),
            // Only a devvm server's hook refuses in these two ways.
            Err(error) if error.code() == Some(Code::UnknownVm) => return Ok(Answer::Unknown),
            Err(error) if error.code() == Some(Code::NotYourVm) => {
                Failure::from(error)
                    .within(format_args!("the key of {id} is still on the master"))
                    .warn();
                return Ok(Answer::Refused);
            }
            Err(error) => return Err(error),
        }
        return Ok(Answer::Known { removed: None });
    }
    let removal = client.destroy_machine(&record.token)?;
    if !removal.known {
        return Ok(Answer::Unknown);
    }
    if let Some(id) = &removal.id {
        terminal::note(format_args!("Removed {id}: its key is off the master."));
    }
    Ok(Answer::Known {
        removed: removal.id,
    })
}

fn unknown_to_server() -> Failure {
    Failure::new("the server has no record of its last VM, whose key may be on the master").cause(
        "if its database is from a backup, `devvm-server doctor` names such keys, and `salt-key -d` \
         removes them",
    )
}
