//! Reaching a guest by its tool's command, such as `ssh` or `docker exec`.

use std::process::Command;
use std::time::Duration;

use devvm_local::agent_binary::AgentBinary;
use devvm_local::{Result, process};

use super::script;
use super::shell::{Script, Shell};
use crate::tools::Machine;

const UPLOAD_TIMEOUT: Duration = Duration::from_secs(300);

pub struct CommandShell {
    pub machine: Box<dyn Machine>,
    /// False beneath the agent's `--root`, where any user's rights will do.
    pub needs_root: bool,
}

impl Shell for CommandShell {
    /// The script travels on standard input, so no tool sees or splits it.
    fn run(&self, script: &Script, on_line: &mut dyn FnMut(&str)) -> Result<()> {
        let shell = match self.needs_root {
            true => r#"if [ "$(id -u)" = 0 ]; then sh; else sudo -n sh; fi"#,
            false => "sh",
        };
        let text = script::quote(&script.text)?;
        let input = format!("printf %s {text} | {shell}");
        let mut run = |mut command: Command, input: String| {
            process::watch(&mut command, input.into_bytes(), script.timeout, on_line)
                .map_err(|failure| failure.hint("install that program on the PATH"))
        };
        let mut ended = run(self.machine.command(&["sh"]), format!("{input}\n"))?;
        // sudo may insist on a terminal. There, a shell is interactive unless it is given a file,
        // and its input never ends.
        if !ended.has_succeeded()
            && ended.stderr.contains("tty")
            && let Some(command) = self.machine.command_on_terminal(&["sh", "/dev/stdin"])
        {
            ended = run(command, format!("{input}; exit\n"))?;
        }
        // `on_line` has had that.
        ended.stdout.clear();
        ended.into_output().map(drop)
    }

    fn upload(&self, agent: &AgentBinary, path: &str) -> Result<()> {
        let mut copy = self.machine.command(&["dd", &format!("of={path}")]);
        let ended = process::watch(&mut copy, agent.bytes.clone(), UPLOAD_TIMEOUT, &mut |_| ())?;
        ended.into_output().map(drop)
    }
}
