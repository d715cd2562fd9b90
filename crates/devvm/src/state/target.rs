//! The machine that a user names to `devvm attach`: how a target is written, and how it is stored.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use devvm_local::{Failure, Result};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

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

/// What a tool calls one machine, and never another.
#[derive(Clone, Serialize, Deserialize)]
pub struct MachineId {
    pub machine: String,
    /// The engine or server that has the machine. Only that one can prove that the machine is gone.
    pub site: Option<String>,
}

impl Target {
    /// The command will always run in `folder`, since its words may be relative paths.
    pub fn command(words: Vec<String>, folder: PathBuf) -> Self {
        Self::Command(AnyCommand { words, folder })
    }

    /// What the machine is called unless the user says otherwise.
    pub fn default_name(&self) -> Option<String> {
        match self {
            Self::Ssh(ssh) => Some(ssh.host_and_port()),
            Self::Docker(Docker { name }) | Self::Lxd(Lxd { name, .. }) => Some(name.clone()),
            Self::Command(_) => None,
        }
    }

    /// For the server, and for messages that people paste. A command's arguments are left out,
    /// since they may be secret.
    pub fn public_name(&self) -> String {
        match self {
            Self::Command(command) => command.program().to_owned(),
            target => target.to_string(),
        }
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ssh {
    pub user: Option<String>,
    /// An IPv6 address has its brackets.
    pub host: String,
    pub port: Option<u16>,
}

impl Ssh {
    fn host_and_port(&self) -> String {
        match self.port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Docker {
    pub name: String,
}

impl FromStr for Docker {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        plain_name(text, "a container").map(|name| Self { name })
    }
}

impl fmt::Display for Docker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "docker:{}", self.name)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lxd {
    /// Absent for the user's default remote.
    remote: Option<String>,
    pub name: String,
}

impl Lxd {
    /// An instance's name or an API path, as `lxc` wants it.
    pub fn on_remote(&self, what: &str) -> String {
        match &self.remote {
            Some(remote) => format!("{remote}:{what}"),
            None => what.to_owned(),
        }
    }
}

impl FromStr for Lxd {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let (remote, name) = match text.split_once(':') {
            Some((remote, name)) => (Some(plain_name(remote, "a remote")?), name),
            None => (None, text),
        };
        let name = plain_name(name, "an instance")?;
        Ok(Self { remote, name })
    }
}

impl fmt::Display for Lxd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lxd:{}", self.on_remote(&self.name))
    }
}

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

impl fmt::Display for AnyCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words.join(" "))
    }
}

/// A name that a tool cannot take for an option, a pattern or a path.
fn plain_name(text: &str, what: &str) -> Result<String> {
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
