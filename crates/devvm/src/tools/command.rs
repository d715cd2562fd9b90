//! Any command that runs its arguments in a guest, such as `limactl shell dev`. Its failure proves
//! nothing, so such a machine is never gone.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use devvm_local::{Result, process};
use serde::{Deserialize, Serialize};

use super::{Machine, MachineId, QUESTION_TIME, Tool, Whereabouts};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct AnyCommand {
    pub words: Vec<String>,
    pub folder: PathBuf,
}

impl AnyCommand {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }
}

impl Tool for AnyCommand {
    fn default_name(&self) -> Option<String> {
        None
    }

    fn identify(&self) -> Result<Option<MachineId>> {
        Ok(None)
    }

    fn locate(&self, _id: Option<&MachineId>) -> Whereabouts {
        Whereabouts::Here(Box::new(self.clone()))
    }
}

impl Machine for AnyCommand {
    fn is_running(&self) -> bool {
        self.refresh().is_ok()
    }

    fn refresh(&self) -> Result<()> {
        process::output(&mut self.command(&["true"]), QUESTION_TIME).map(drop)
    }

    fn command(&self, words: &[&str]) -> Command {
        // Most commands work anywhere, and may outlive the folder that they were first run in.
        let mut command = if self.folder.is_dir() {
            process::command_in(self.program(), &self.folder)
        } else {
            process::command(self.program())
        };
        command.args(self.words.iter().skip(1)).args(words);
        command
    }
}

impl fmt::Display for AnyCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words.join(" "))
    }
}
