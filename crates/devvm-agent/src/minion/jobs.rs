//! Salt's running jobs, whoever has started them. devvm waits for them, and never kills one.

use std::time::Duration;

use devvm_local::{Failure, Result, terminal};
use procfs::process::Process;
use serde::Deserialize;
use serde_json::Value;

use super::checked_settings;
use crate::system::{Guest, wait};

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
    pub fn first(self, guest: &Guest) -> Option<Job> {
        let folder = checked_settings::cachedir(guest).join("proc");
        let entries = folder.read_dir().into_iter().flatten();
        entries
            .filter_map(|entry| std::fs::read(entry.ok()?.path()).ok())
            .filter_map(|bytes| rmp_serde::from_slice::<Job>(&bytes).ok())
            .find(|job| self.include(job) && job.is_running() && !job.has_started_us())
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
        applies_states || (matches!(self, Self::All) && job.tgt != "salt-call")
    }
}

impl Job {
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

    /// A state may run the agent, which must not wait for that state.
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
