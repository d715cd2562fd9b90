//! A host that OpenSSH's `ssh` reaches, with the user's own settings and keys. Nothing can prove
//! that it is gone: it may be switched off, or on another network.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use devvm_local::{Failure, Result, process};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::{Machine, MachineId, QUESTION_TIME, Tool, Whereabouts};
use crate::state::target::plain_name;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ssh {
    user: Option<String>,
    /// An IPv6 address has its brackets.
    host: String,
    port: Option<u16>,
}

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

    fn host_and_port(&self) -> String {
        match self.port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }
}

impl Tool for Ssh {
    fn default_name(&self) -> Option<String> {
        Some(self.host_and_port())
    }

    fn identify(&self) -> Result<Option<MachineId>> {
        Ok(None)
    }

    fn locate(&self, _id: Option<&MachineId>) -> Whereabouts {
        Whereabouts::Here(Box::new(self.clone()))
    }
}

impl Machine for Ssh {
    fn is_running(&self) -> bool {
        self.refresh().is_ok()
    }

    fn refresh(&self) -> Result<()> {
        let mut without_asking = self.ssh(&["-oBatchMode=yes"], &["true"]);
        process::output(&mut without_asking, QUESTION_TIME).map(drop)
    }

    fn command(&self, words: &[&str]) -> Command {
        self.ssh(&[], words)
    }
}

impl FromStr for Ssh {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &dyn fmt::Display| {
            Failure::new("cannot use the SSH target")
                .cause(why)
                .hint("write ssh://[USER@]HOST[:PORT]; keys and all else come from ~/.ssh/config")
        };
        let url = Url::parse(text).map_err(|error| refuse(&error))?;
        let host = match url.host() {
            Some(Host::Domain(name)) => plain_name(name, "a host")?,
            Some(address) => address.to_string(),
            None => return Err(refuse(&"it names no host")),
        };
        if url.password().is_some() {
            return Err(refuse(&"it holds a password"));
        }
        if !["", "/"].contains(&&url[url::Position::BeforePath..]) {
            return Err(refuse(&"it has a path"));
        }
        let user = percent_encoding::percent_decode_str(url.username()).decode_utf8_lossy();
        Ok(Self {
            user: Some(user.into_owned()).filter(|user| !user.is_empty()),
            host,
            port: url.port(),
        })
    }
}

impl fmt::Display for Ssh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.user {
            Some(user) => write!(f, "ssh://{user}@{}", self.host_and_port()),
            None => write!(f, "ssh://{}", self.host_and_port()),
        }
    }
}
