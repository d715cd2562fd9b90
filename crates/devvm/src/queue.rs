//! Telling servers of destroyed machines. It takes only the machine token, so it works after a
//! logout and with a locked keyring.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use devvm_local::{Failure, Result, terminal};
use devvm_protocol::client::Client;

use crate::home::Home;
use crate::login::Login;
use crate::machine_record::MachineRecord;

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
        by_server.entry(record.endpoint.url.clone()).or_default().push(record);
    }
    // A thread for each server, so that one that is away does not use up the others' time.
    Ok(std::thread::scope(|scope| {
        let work = |records| scope.spawn(move || deliver_to_one(home, records, deadline));
        let threads: Vec<_> = by_server.into_values().map(work).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap_or_default()).collect()
    }))
}

/// For commands that have just destroyed something: says what is left waiting, and why.
pub fn deliver_and_tell(home: &Home) -> Result<()> {
    for (record, why) in deliver(home, Client::HASTY)? {
        let what = record.vm.map_or("a machine's VM".to_owned(), |id| id.to_string());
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
        let removal = Client::new(&record.endpoint, patience)?
            .destroy_machine(&record.token)
            .map_err(|error| {
                let answered = error.problem().is_some() || error.is_another_server();
                let failure = Failure::from(error);
                away = (!answered).then(|| failure.clone());
                failure
            })?;
        if let Some(id) = removal.id {
            terminal::note(format_args!("Removed {id}: its key is off the master."));
        }
        record.forget(home)
    };
    records.into_iter().filter_map(|record| send(&record).err().map(|why| (record, why))).collect()
}
