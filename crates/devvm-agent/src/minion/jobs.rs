//! Salt's running jobs, whoever has started them. devvm waits for them, and never kills one.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::time::Duration;

use devvm_local::{Failure, Result, terminal};
use procfs::process::Process;
use serde::Deserialize;
use serde_json::Value;

use super::checked_settings;
use crate::system::{Guest, paths, wait};

const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);

/// Salt keeps one of these in `cachedir/proc` for each running job.
#[derive(Deserialize)]
pub struct Job {
    /// A function's name, or a list of them.
    fun: Value,
    pid: i32,
    #[serde(default)]
    tgt: Value,
}

#[derive(Clone, Copy)]
pub enum Jobs {
    /// Salt applies one set of states at a time, so these keep another from starting.
    StateRuns,
    /// Those, and whatever else a stop of the daemon would kill.
    All,
}

impl Jobs {
    /// Leaves out a job that has started this program, which would wait for ever.
    pub fn first(self, guest: &Guest) -> Option<Job> {
        self.running(guest).find(|job| !job.has_started_us())
    }

    /// The job that has started this program, as a state may.
    pub fn our_caller(self, guest: &Guest) -> Option<Job> {
        self.running(guest).find(Job::has_started_us)
    }

    pub fn running(self, guest: &Guest) -> impl Iterator<Item = Job> {
        let folder = checked_settings::cachedir(guest).join("proc");
        let entries = folder.read_dir().into_iter().flatten();
        entries
            .filter_map(|entry| std::fs::read(entry.ok()?.path()).ok())
            .filter_map(|bytes| rmp_serde::from_slice::<Job>(&bytes).ok())
            .chain(recorded_highstate(guest))
            .filter(move |job| self.include(job) && job.is_running())
    }

    /// Says which job it waits for.
    pub fn wait(self, guest: &Guest) -> Result<()> {
        let Some(job) = self.first(guest) else {
            return Ok(());
        };
        let step = format!("Waiting for Salt, which is running {job}");
        terminal::step(step, || {
            wait::until(LONGEST_WAIT, || self.first(guest).is_none())
        })
        .then_some(())
        .ok_or_else(|| {
            let job = self.first(guest).unwrap_or(job);
            Failure::new(format_args!(
                "after 30 minutes, Salt is still running {job}"
            ))
            .hint("try again once that has ended; devvm never ends a job")
        })
    }

    fn include(self, job: &Job) -> bool {
        let applies_states = job
            .functions()
            .iter()
            .any(|name| name.starts_with("state."));
        applies_states || (matches!(self, Self::All) && job.is_the_daemons())
    }
}

/// Whether a job would fail at writing its file.
pub fn lack_room(guest: &Guest) -> bool {
    use ErrorKind::*;
    let file = tempfile::tempfile_in(checked_settings::cachedir(guest).join("proc"));
    let written = file.and_then(|mut file| file.write_all(&[0; 4096]));
    written.is_err_and(|it| matches!(it.kind(), StorageFull | QuotaExceeded | ReadOnlyFilesystem))
}

/// Salt keeps no file for a schedule's job with `jid_include: False`, but our recorder does.
fn recorded_highstate(guest: &Guest) -> Option<Job> {
    let file = File::open(guest.path(paths::UNFINISHED_HIGHSTATE)).ok()?;
    let is_under_way = file.try_lock_shared().is_err();
    is_under_way.then(|| serde_json::from_reader(file).ok())?
}

impl Job {
    /// Whether a stop of the daemon would kill it.
    pub fn is_the_daemons(&self) -> bool {
        self.tgt != "salt-call"
    }

    fn functions(&self) -> Vec<&str> {
        let names = self
            .fun
            .as_array()
            .map_or(std::slice::from_ref(&self.fun), Vec::as_slice);
        names.iter().filter_map(Value::as_str).collect()
    }

    /// The file of a job that was killed stays, and its number may be another program's by now.
    /// This is Salt's own test.
    fn is_running(&self) -> bool {
        let command = Process::new(self.pid).and_then(|process| process.cmdline());
        command.is_ok_and(|words| words.iter().any(|word| word.contains("salt")))
    }

    fn has_started_us(&self) -> bool {
        let parent = |process: &Process| Process::new(process.stat().ok()?.ppid).ok();
        std::iter::successors(Process::myself().ok(), parent).any(|it| it.pid == self.pid)
    }
}

impl std::fmt::Display for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} as process {}", self.functions().join(","), self.pid)
    }
}
