//! Reaching a guest by its tool's command, such as `ssh` or `docker exec`.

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
        let input = format!("printf %s {} | {shell}\n", script::quote(&script.text)?);
        let mut command = self.machine.command(&["sh"]);
        let ended = process::run(&mut command, input.into_bytes(), script.timeout)
            .map_err(|failure| failure.hint("install that program on the PATH"))?;
        ended.stdout.lines().for_each(on_line);
        ended.into_output().map(drop).map_err(|failure| {
            failure.hint(
                "check that the machine is running, and that the user is root or has sudo without \
                 a password",
            )
        })
    }

    fn upload(&self, agent: &AgentBinary, path: &str) -> Result<()> {
        let mut copy = self.machine.command(&["dd", &format!("of={path}")]);
        process::run(&mut copy, agent.bytes.clone(), UPLOAD_TIMEOUT)?.into_output()?;
        Ok(())
    }
}
