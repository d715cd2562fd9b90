//! A host that OpenSSH's `ssh` reaches, with the user's own settings and keys. Nothing can prove
//! that such a host is gone: it may be switched off, or on another network.

use std::process::Command;

use devvm_local::{Result, process};

use super::machine::{Location, Machine, Tool};
use super::query;
use crate::state::{MachineId, Ssh};

impl Ssh {
    fn ssh(&self, options: &[&str], words: &[&str]) -> Command {
        let mut command = process::command("ssh");
        command.args(["-T", "-oConnectTimeout=10"]).args(options);
        if let Some(user) = &self.user {
            command.args(["-l", user]);
        }
        if let Some(port) = self.port {
            command.args(["-p", &port.to_string()]);
        }
        let host = self.host.trim_matches(['[', ']']);
        command.args(["--", host]).args(words);
        command
    }
}

impl Tool for Ssh {
    fn identify(&self) -> Result<Option<MachineId>> {
        Ok(None)
    }

    fn locate(&self, _id: Option<&MachineId>) -> Location {
        Location::Found(Box::new(self.clone()))
    }
}

impl Machine for Ssh {
    fn is_running(&self) -> bool {
        self.refresh().is_ok()
    }

    fn refresh(&self) -> Result<()> {
        let mut without_asking = self.ssh(&["-oBatchMode=yes"], &["true"]);
        process::output(&mut without_asking, query::TIMEOUT).map(drop)
    }

    fn command(&self, words: &[&str]) -> Command {
        self.ssh(&[], words)
    }
}
