//! Running a script as root in a guest. It travels on standard input, so no tool sees or splits it.

use std::time::Duration;

use devvm_local::{Failure, Result, process, terminal};

use super::plugin_source;
use crate::state::Attachment;
use crate::tools::Machine;

const SCRIPT_TIME: Duration = Duration::from_secs(300);
/// A join may wait for the minion's startup states.
pub(super) const JOIN_TIME: Duration = Duration::from_secs(3600);
/// What comes before this is from the tool, or from the guest's profile.
const RESULT: &str = "devvm-result";

pub struct Guest {
    machine: Box<dyn Machine>,
    /// The agent's `--root`. With one, nothing needs root's rights.
    root: Option<String>,
}

/// How a script ended.
pub(super) struct Answer {
    pub status: i32,
    pub output: String,
    notes: String,
}

impl Guest {
    pub fn new(machine: Box<dyn Machine>, attachment: Option<&Attachment>) -> Self {
        let root = attachment.and_then(|it| it.root.clone());
        Self { machine, root }
    }

    pub(super) fn run(&self, script: &str) -> Result<Answer> {
        self.run_within(script, SCRIPT_TIME)
    }

    /// The script may use `$root`, `run_agent` and the functions that the Vagrant plugin has.
    pub(super) fn run_within(&self, script: &str, limit: Duration) -> Result<Answer> {
        let input = self.wrap(script)?.into_bytes();
        let ended = process::run(&mut self.machine.command(&["sh"]), input, limit)
            .map_err(|failure| failure.hint("install that program on the PATH"))?;
        let result = || {
            let (_, result) = ended.stdout.split_once(&format!("\n{RESULT} "))?;
            let (status, output) = result.split_once(' ')?;
            Some(Answer {
                status: status.parse().ok()?,
                output: output.trim().to_owned(),
                notes: ended.stderr.clone(),
            })
        };
        result().ok_or_else(|| no_shell(ended))
    }

    /// `path` must need no quoting.
    pub(super) fn upload(&self, bytes: Vec<u8>, path: &str) -> Result<()> {
        let mut copy = self.machine.command(&["dd", &format!("of={path}")]);
        process::run(&mut copy, bytes, SCRIPT_TIME)?.into_output()?;
        Ok(())
    }

    fn wrap(&self, script: &str) -> Result<String> {
        let functions = plugin_source::guest_functions();
        let root = quote(self.root.as_deref().unwrap_or_default())?;
        let as_root = quote(&format!(
            r#"{functions}
            root={root}; agent=$root$agent
            run_agent() {{ "$agent" "$@" ${{root:+--root="$root"}}; }}
            output=$(exec </dev/null; {script})
            printf '\n{RESULT} %s %s\n' "$?" "$output""#
        ))?;
        let shell = match self.root {
            Some(_) => "sh",
            None => r#"if [ "$(id -u)" = 0 ]; then sh; else sudo -n sh; fi"#,
        };
        Ok(format!("printf %s {as_root} | {shell}\n"))
    }
}

fn no_shell(ended: process::Ended) -> Failure {
    let failure = match ended.into_output() {
        Ok(_) => Failure::new("the command did not pass its standard input on")
            .hint("give it the option for that, such as the -i of `podman exec`"),
        Err(failure) => failure.hint(
            "check that the machine is running, and that the user is root or has sudo without a \
             password",
        ),
    };
    failure.within("cannot run a shell as root in the guest")
}

impl Answer {
    /// All that the script wrote to standard error, up to the agent's own error.
    pub fn show_notes(&self) {
        let lines = self.notes.lines();
        let notes = lines.take_while(|line| !line.starts_with("error: "));
        notes.for_each(terminal::note);
    }

    pub fn into_output(self) -> Result<String> {
        match self.status {
            0 => Ok(self.output),
            _ => Err(self.failure()),
        }
    }

    /// The agent's error with its causes and its hint, or else the shell's last word.
    pub fn failure(&self) -> Failure {
        let mut lines = self.notes.lines();
        let Some(what) = lines.find_map(|line| line.strip_prefix("error: ")) else {
            let status = self.status;
            let failure = Failure::new(format_args!("a command in the guest failed ({status})"));
            return self
                .notes
                .lines()
                .last()
                .iter()
                .fold(failure, Failure::cause);
        };
        lines.fold(Failure::new(what), |failure, line| {
            match line.trim().split_once(": ") {
                Some(("cause", cause)) => failure.cause(cause),
                Some(("hint", hint)) => failure.hint(hint),
                _ => failure,
            }
        })
    }
}

pub(super) fn quote(text: &str) -> Result<String> {
    let quoted = shlex::try_quote(text).map_err(Failure::new)?;
    Ok(quoted.into_owned())
}
