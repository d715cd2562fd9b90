//! Ending runs in their guests when this program is interrupted.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use devvm_local::{Context, Failure, Result, terminal};
use devvm_protocol::{Digest, MachineToken};

use crate::guest::Guest;
use crate::state::{Home, MachineRecord};
use crate::tools::{Location, Locator};

/// What a shell reports for a command that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// The machines in which a run is under way. An interrupt keeps this lock until the program ends.
static BUSY: Mutex<Vec<MachineRecord>> = Mutex::new(Vec::new());

/// A name for the runs of this command, by which they can be stopped.
pub fn name_runs() -> Digest {
    MachineToken::generate().digest()
}

/// From now on, an interrupt stops the runs of this name, and then this program.
pub fn watch(run: Digest) -> Result<()> {
    let handler = move || {
        let busy = busy();
        std::thread::scope(|scope| {
            for record in busy.iter() {
                scope.spawn(move || stop(record, run).inspect_err(Failure::warn));
            }
        });
        std::process::exit(INTERRUPTED);
    };
    ctrlc::set_handler(handler).map_err(Failure::new)
}

/// After an interrupt this never returns, so that `work` is not reported as having failed.
pub fn during<T>(record: &MachineRecord, work: impl FnOnce() -> Result<T>) -> Result<T> {
    busy().push(record.clone());
    // Ctrl-C also ends the `ssh` or `docker` that `work` waits for, maybe before the handler wakes.
    let result = work().inspect_err(|_| std::thread::sleep(Duration::from_millis(200)));
    busy().retain(|other| other.id() != record.id());
    result
}

fn busy() -> MutexGuard<'static, Vec<MachineRecord>> {
    BUSY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stop(record: &MachineRecord, run: Digest) -> Result<()> {
    let Location::Found(machine) = Locator::default().locate(record) else {
        return Ok(());
    };
    let name = record.description();
    let stopped = Guest::of_record(&Home::find()?, record, machine).stop(run);
    stopped.context(format_args!("Salt may still be running in {name}"))?;
    terminal::note(format_args!("Stopped the run in {name}."));
    Ok(())
}
