//! The machine that a user names to `devvm attach`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use devvm_local::{Failure, Result};
use serde::{Deserialize, Serialize};

use crate::tools::command::AnyCommand;
use crate::tools::docker::Docker;
use crate::tools::lxd::Lxd;
use crate::tools::ssh::Ssh;
use crate::tools::{MachineId, Tool, Whereabouts};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "tool", rename_all = "snake_case")]
pub enum Target {
    Ssh(Ssh),
    Docker(Docker),
    Lxd(Lxd),
    Command(AnyCommand),
}

/// What a record keeps of an attached machine, to find it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Attachment {
    pub target: Target,
    pub id: Option<MachineId>,
    /// The agent's `--root`.
    pub root: Option<String>,
}

impl Target {
    /// It will always run in `folder`, since its words may be relative paths.
    pub fn command(words: Vec<String>, folder: PathBuf) -> Self {
        Self::Command(AnyCommand { words, folder })
    }

    pub fn default_name(&self) -> Option<String> {
        self.tool().default_name()
    }

    /// For the server, and for messages that people paste. A command's arguments are left out,
    /// since they may be secret.
    pub fn public_name(&self) -> String {
        match self {
            Self::Command(command) => command.program().to_owned(),
            target => target.to_string(),
        }
    }

    fn tool(&self) -> &dyn Tool {
        match self {
            Self::Ssh(tool) => tool,
            Self::Docker(tool) => tool,
            Self::Lxd(tool) => tool,
            Self::Command(tool) => tool,
        }
    }
}

impl Attachment {
    /// Asks the tool which machine the target is now.
    pub fn to(target: Target, root: Option<String>) -> Result<Self> {
        let id = target.tool().identify()?;
        Ok(Self { target, id, root })
    }

    pub fn locate(&self) -> Whereabouts {
        self.target.tool().locate(self.id.as_ref())
    }
}

impl FromStr for Target {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let (scheme, rest) = text.split_once(':').unwrap_or_default();
        match scheme.to_ascii_lowercase().as_str() {
            "ssh" => text.parse().map(Self::Ssh),
            "docker" => rest.parse().map(Self::Docker),
            "lxd" => rest.parse().map(Self::Lxd),
            _ => Err(Failure::new(format_args!("{text:?} is not a target")).hint(
                "write ssh://[USER@]HOST[:PORT], docker:NAME or lxd:NAME; or give --name NAME, \
                 and a command after `--`",
            )),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ssh(tool) => tool.fmt(f),
            Self::Docker(tool) => tool.fmt(f),
            Self::Lxd(tool) => tool.fmt(f),
            Self::Command(tool) => tool.fmt(f),
        }
    }
}

/// A name that a tool cannot take for an option, a pattern or a path.
pub fn plain_name(text: &str, what: &str) -> Result<String> {
    let text = text.trim();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    if text.is_empty() || text.starts_with('-') || !text.chars().all(is_plain) {
        return Err(
            Failure::new(format_args!("{text:?} is not the name of {what}")).hint(
                "a name has only letters, digits, `.`, `_` and `-`, and does not start with `-`",
            ),
        );
    }
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_has_one_spelling_and_a_name() {
        for (given, spelling, name) in [
            (" Docker: web\r\n", "docker:web", "web"),
            ("lxd:one", "lxd:one", "one"),
            ("LXD:lab:one", "lxd:lab:one", "one"),
            ("SSH://box.test/", "ssh://box.test", "box.test"),
            ("ssh://me@box:2222", "ssh://me@box:2222", "box:2222"),
            ("ssh://me@corp.test@box", "ssh://me@corp.test@box", "box"),
            ("ssh://[::1]:22", "ssh://[::1]:22", "[::1]:22"),
        ] {
            let target: Target = given.parse().unwrap();
            assert_eq!(target.to_string(), spelling);
            assert_eq!(target.default_name().unwrap(), name);
        }
    }

    #[test]
    fn a_bad_target_is_refused_with_its_cause() {
        for (given, cause) in [
            ("web", "is not a target"),
            ("me@box", "is not a target"),
            ("podman:web", "is not a target"),
            ("docker:", "not the name of a container"),
            ("docker:--privileged", "not the name of a container"),
            ("lxd:one/snapshot", "not the name of an instance"),
            ("ssh:box", "names no host"),
            ("ssh://-oProxyCommand=x", "not the name of a host"),
            ("ssh://box:99999", "invalid port"),
            ("ssh://box/home", "has a path"),
            ("ssh://me:hunter2@box", "holds a password"),
        ] {
            let message = given.parse::<Target>().err().unwrap().to_string();
            assert!(message.contains(cause), "{given}: {message}");
            assert!(!message.contains("hunter2"));
        }
    }
}
