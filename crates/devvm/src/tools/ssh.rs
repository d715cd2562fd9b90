//! A host that OpenSSH's `ssh` reaches, with the user's own settings and keys. Nothing can prove
//! that such a host is gone: it may be switched off, or on another network.

use std::process::Command;
use std::time::Duration;

use devvm_local::{Result, process};

use super::machine::{Location, Machine, Tool};
use super::query;
use crate::state::{MachineId, Ssh};

/// These undo what the user's settings may have for interactive logins. The first lets an ssh that
/// is too old for one of the others ignore it.
const NOT_INTERACTIVE: [&str; 8] = [
    "-oIgnoreUnknown=*",
    "-oRemoteCommand=none",
    "-oSessionType=default",
    "-oStdinNull=no",
    "-oForkAfterAuthentication=no",
    "-oClearAllForwardings=yes",
    "-oForwardX11=no",
    "-oPermitLocalCommand=no",
];

impl Ssh {
    fn probe(&self, timeout: Duration) -> Result<()> {
        let mut without_asking = self.ssh(&["-T", "-oBatchMode=yes"], &["true"]);
        query::output(&mut without_asking, timeout).map(drop)
    }

    fn ssh(&self, options: &[&str], words: &[&str]) -> Command {
        let mut command = process::command("ssh");
        command
            .args(NOT_INTERACTIVE)
            .arg("-oConnectTimeout=10")
            .args(options);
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

    fn is_known_to_be_off(&self) -> bool {
        false
    }

    fn is_known_to_exist(&self) -> bool {
        self.probe(query::SHORT_TIMEOUT).is_ok()
    }

    fn refresh(&self) -> Result<()> {
        self.probe(query::TIMEOUT)
    }

    fn command(&self, words: &[&str]) -> Command {
        self.ssh(&["-T"], words)
    }

    fn command_on_terminal(&self, words: &[&str]) -> Option<Command> {
        Some(self.ssh(&["-tt", "-oEscapeChar=none"], words))
    }
}
