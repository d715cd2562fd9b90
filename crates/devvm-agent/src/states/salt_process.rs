//! The one `salt-call` that signs in, syncs the modules and applies the states. Its other end is
//! python/devvm_apply.py.

use std::collections::VecDeque;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use devvm_local::process::{Heard, Running};
use devvm_local::{Context, Failure, Result};
use devvm_protocol::apply::{ApplyRequest, Event};
use devvm_protocol::state_run::StateRun;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::minion::{Minion, SaltCall, ping, python};
use crate::system::{Guest, paths, wait};

/// This starts each line on which the executor tells something.
const MARK: &str = "devvm-event ";
/// Of more output than this, in bytes, the end is kept.
const MOST_OUTPUT: usize = 4 << 20;
/// Salt gives the master a minute for the pillar.
const SIGN_IN_SECONDS: u64 = 90;
/// For a state to clean up, when its run is stopped.
const GRACE: Duration = Duration::from_secs(5);
const EXECUTOR: [(&str, &str); 4] = [
    python!("devvm_apply.py"),
    python!("_devvm_overlay.py"),
    python!("_devvm_progress.py"),
    python!("_devvm_sync.py"),
];

/// Dropping it ends Salt, and all that its states have started.
pub struct SaltProcess {
    /// Whether a schedule applies states as soon as the daemon has started.
    pub starts_states: bool,
    running: Running,
    has_ended: bool,
    output: VecDeque<String>,
    output_size: usize,
    _executor: TempDir,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Told {
    SignedIn {
        starts_states: bool,
    },
    Result(Box<StateRun>),
    #[serde(untagged)]
    Progress(Event),
}

impl SaltProcess {
    /// Returns once the master has accepted the minion's key, and given it its pillar. Salt then
    /// waits for `apply`.
    pub fn sign_in(guest: &Guest, minion: Option<&Minion>, request: &ApplyRequest) -> Result<Self> {
        let usual = Duration::from_secs(SIGN_IN_SECONDS);
        let timeout = minion.map_or(usual, |minion| minion.timeout(SIGN_IN_SECONDS));
        let mut salt = Self::start(guest, request)?;
        let started = Instant::now();
        // With a key that is not accepted, Salt would try for ever.
        let is_refused = |salt: &Self| salt.output.iter().any(|line| ping::is_refusal(line));
        while !salt.has_ended && !is_refused(&salt) && started.elapsed() < timeout {
            if let Some(Told::SignedIn { starts_states }) = salt.listen()? {
                salt.starts_states = starts_states;
                return Ok(salt);
            }
        }
        let failure = match salt.has_ended || is_refused(&salt) {
            true => Failure::new("Salt cannot sign in to the master"),
            false => Failure::new(format_args!("Salt has not signed in within {timeout:.0?}")),
        };
        Err(failure.with_last_lines(&salt.output))
    }

    fn start(guest: &Guest, request: &ApplyRequest) -> Result<Self> {
        let executor = SaltCall::new_module_dir("executors", &EXECUTOR)?;
        let mut command = Command::new(SaltCall::require()?.path());
        if !guest.is_live() {
            let settings = guest.path(paths::MAIN_SETTINGS);
            if !std::fs::read_to_string(&settings).is_ok_and(|text| text.contains("root_dir")) {
                let what = format!("with --root, {} must set `root_dir`", settings.display());
                return Err(Failure::new(what).hint("otherwise Salt would use this system's keys"));
            }
            command.arg("--config-dir").args(settings.parent());
        }
        command.arg("--module-dirs").arg(executor.path());
        command.args(["--module-executors=[devvm_apply]", "--log-level=warning"]);
        command.args(["--out=highstate", "--no-color", "state.apply"]);
        // The executor does not go by these, but the master's job cache shows them.
        let names: Vec<_> = request.states.iter().map(|it| it.as_str()).collect();
        command.args((!names.is_empty()).then(|| names.join(",")));
        command.args(request.test.then_some("test=True"));
        Ok(Self {
            starts_states: false,
            running: Running::start(command.process_group(0)).context("cannot run salt-call")?,
            has_ended: false,
            output: VecDeque::new(),
            output_size: 0,
            _executor: executor,
        })
    }

    /// Calls `follow` with each event, and with `None` at least ten times a second. The run is
    /// stopped if that fails.
    pub fn apply(
        mut self,
        request: &Value,
        mut follow: impl FnMut(Option<Event>) -> Result<()>,
    ) -> Result<StateRun> {
        self.running.feed(request.to_string().into_bytes());
        let mut result = None;
        while !self.has_ended {
            match self.listen()? {
                // What follows the result is Salt's rendering of it, in which a state has a say.
                _ if result.is_some() => {}
                Some(Told::Result(run)) => result = Some(*run),
                Some(Told::Progress(event)) => follow(Some(event))?,
                _ => follow(None)?,
            }
        }
        let failure =
            || Failure::new("Salt has ended without a result").with_last_lines(&self.output);
        let mut run = result.ok_or_else(failure)?;
        run.output = self.output.drain(..).collect();
        Ok(run)
    }

    fn listen(&mut self) -> Result<Option<Told>> {
        match self.running.listen()? {
            Heard::Out(line) if line.starts_with(MARK) => {
                let told = serde_json::from_str(&line[MARK.len()..]);
                return Ok(told.inspect_err(|_| self.keep(line.clone())).ok());
            }
            Heard::Out(line) | Heard::Err(line) if !line.is_empty() => self.keep(line),
            Heard::End => self.has_ended = self.running.child.wait().is_ok(),
            _ => {}
        }
        Ok(None)
    }

    fn keep(&mut self, line: String) {
        self.output_size += line.len() + 1;
        self.output.push_back(line + "\n");
        while self.output_size > MOST_OUTPUT {
            self.output_size -= self.output.pop_front().map_or(0, |line| line.len());
        }
    }
}

impl Drop for SaltProcess {
    fn drop(&mut self) {
        let child = &mut self.running.child;
        if !matches!(child.try_wait(), Ok(None)) {
            return;
        }
        // Both fail if the processes have ended meanwhile.
        let group = Pid::from_child(child);
        let _ = kill_process_group(group, Signal::TERM);
        wait::until(GRACE, || !matches!(child.try_wait(), Ok(None)));
        let _ = kill_process_group(group, Signal::KILL);
    }
}
