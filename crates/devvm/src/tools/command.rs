//! Any command that runs its arguments in a guest, such as `limactl shell dev`. A failure of the
//! command proves nothing, so such a machine is never gone.

use std::process::Command;

use devvm_local::{Result, process};

use super::machine::{Location, Machine, Tool};
use super::query;
use crate::state::{AnyCommand, MachineId};

impl Tool for AnyCommand {
    fn identify(&self) -> Result<Option<MachineId>> {
        Ok(None)
    }

    fn locate(&self, _id: Option<&MachineId>) -> Location {
        Location::Found(Box::new(self.clone()))
    }
}

impl Machine for AnyCommand {
    fn is_running(&self) -> bool {
        self.refresh().is_ok()
    }

    fn is_known_to_be_off(&self) -> bool {
        false
    }

    fn is_known_to_exist(&self) -> bool {
        query::output(&mut self.command(&["true"]), query::SHORT_TIMEOUT).is_ok()
    }

    fn refresh(&self) -> Result<()> {
        query::output(&mut self.command(&["true"]), query::TIMEOUT).map(drop)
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
