//! Telling servers of destroyed machines. It takes only the machine token, so it works after a
//! logout and with a locked keyring.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::client::{self, Client};
use devvm_protocol::{Code, VmId};

use crate::home::Home;
use crate::joined_by::JoinedBy;
use crate::login::Login;
use crate::machine_record::{FormerHook, MachineRecord};
use crate::webhook::{self, KeptKey};

/// Delivers what it can within `patience`, and returns what still waits, each with the reason.
fn deliver(home: &Home, patience: Duration) -> Result<Vec<(MachineRecord, Failure)>> {
    let deadline = Instant::now() + patience;
    let logins = Login::all(home, None, None).unwrap_or_default();
    let mut by_server = BTreeMap::<_, Vec<_>>::new();
    for mut record in MachineRecord::destroyed(home)? {
        // The server may have moved since the machine was destroyed.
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
        by_server
            .entry(record.endpoint.address.to_string())
            .or_default()
            .push(record);
    }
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

/// For commands that have just destroyed something: says what is left waiting, and why.
pub fn deliver_and_tell(home: &Home, patience: Duration) -> Result<()> {
    for (record, why) in deliver(home, patience)? {
        let what = record
            .vm
            .map_or("a machine's VM".to_owned(), |id| id.to_string());
        why.within(format_args!("the removal of {what} is queued"))
            .hint("the next devvm command that reaches the server delivers it")
            .warn();
    }
    Ok(())
}

/// For commands whose own work is something else, and must go on whatever happens here.
pub fn deliver_in_passing(home: &Home, patience: Duration) {
    match deliver(home, patience).map(|waiting| waiting.len()) {
        Ok(0) => {}
        Ok(1) => terminal::note("The removal of 1 destroyed machine is still queued."),
        Ok(count) => terminal::note(format_args!(
            "The removals of {count} destroyed machines are still queued."
        )),
        Err(failure) => failure.warn(),
    }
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
        let removed = tell(&Client::new(&record.endpoint, patience)?, record).map_err(|error| {
            let answered = error.problem().is_some() || error.is_another_server();
            let failure = Failure::from(error);
            away = (!answered).then(|| failure.clone());
            failure
        })?;
        if let Some(former) = record
            .former
            .as_ref()
            .filter(|former| removed.as_ref() != Some(&former.id))
        {
            tell_former(former, deadline.saturating_duration_since(Instant::now()));
        }
        record.forget(home)
    };
    records
        .into_iter()
        .filter_map(|record| send(&record).err().map(|why| (record, why)))
        .collect()
}

/// Tried once, since that webhook may have been shut down for good.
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

/// Returns the id that is known to be off the master.
fn tell(client: &Client, record: &MachineRecord) -> Result<Option<VmId>, client::Error> {
    if let JoinedBy::Webhook(key) = &record.joined_by {
        let Some(id) = &record.vm else {
            return Ok(None);
        };
        match client.hook(&webhook::unregistration(id, key)) {
            Ok(_) => terminal::note(format_args!("Asked the webhook to remove {id}.")),
            // Only a devvm server's hook refuses like this, and a later try would be refused too.
            Err(error) if matches!(error.code(), Some(Code::UnknownVm | Code::NotYourVm)) => {
                Failure::from(error)
                    .within(format_args!("the key of {id} is still on the master"))
                    .warn();
            }
            Err(error) => return Err(error),
        }
        return Ok(None);
    }
    let removal = client.destroy_machine(&record.token)?;
    if let Some(id) = &removal.id {
        terminal::note(format_args!("Removed {id}: its key is off the master."));
    }
    if let Some(id) = record.vm.as_ref().filter(|_| !removal.known) {
        Failure::new(format_args!(
            "the server has no record of {id}, so it removed no key"
        ))
        .hint(format_args!(
            "if its database is from a backup, its operator can run `salt-key -d {id}`"
        ))
        .warn();
    }
    Ok(removal.id)
}
