//! An LXD container or VM. It is known by its UUID, which a new name or project leaves as it is, and
//! a copy does not share.

use std::collections::BTreeMap;
use std::fmt;
use std::process::Command;
use std::str::FromStr;

use devvm_local::{Failure, Result, process};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Machine, MachineId, Tool, Whereabouts, ask};
use crate::state::target::plain_name;

const UUID: &str = "volatile.uuid";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lxd {
    /// Absent for the user's default one.
    remote: Option<String>,
    name: String,
}

/// As LXD's API has it.
#[derive(Deserialize)]
struct Instance {
    name: String,
    project: String,
    status: String,
    config: BTreeMap<String, String>,
}

impl Lxd {
    /// An instance's name or an API path, as `lxc` wants it.
    fn on_remote(&self, what: &str) -> String {
        match &self.remote {
            Some(remote) => format!("{remote}:{what}"),
            None => what.to_owned(),
        }
    }

    fn query<T: serde::de::DeserializeOwned>(&self, path: &str) -> Option<T> {
        serde_json::from_str(&ask("lxc", &["query", &self.on_remote(path)]).ok()?).ok()
    }

    fn server_id(&self) -> Option<String> {
        let server: Value = self.query("/1.0")?;
        let fingerprint = server["environment"]["certificate_fingerprint"].as_str();
        fingerprint.map(str::to_owned)
    }
}

impl Tool for Lxd {
    fn default_name(&self) -> Option<String> {
        Some(self.name.clone())
    }

    fn identify(&self) -> Result<Option<MachineId>> {
        let machine = ask("lxc", &["config", "get", &self.on_remote(&self.name), UUID])
            .map_err(|failure| failure.hint("`lxc list` lists the instances"))?;
        if machine.is_empty() {
            return Err(Failure::new("it has never run").hint("start it with `lxc start`"));
        }
        let site = self.server_id();
        Ok(Some(MachineId { machine, site }))
    }

    fn locate(&self, id: Option<&MachineId>) -> Whereabouts {
        let Some(id) = id else {
            return Whereabouts::CannotTell("its record has no UUID");
        };
        let all = self.query::<Vec<Instance>>("/1.0/instances?recursion=1&all-projects=true");
        let Some(all) = all else {
            return Whereabouts::CannotTell("LXD does not answer");
        };
        let is_it = |instance: &Instance| instance.config.get(UUID) == Some(&id.machine);
        match all.into_iter().find(is_it) {
            Some(mut instance) => {
                instance.name = self.on_remote(&instance.name);
                Whereabouts::Here(Box::new(instance))
            }
            None => id.missing_from(self.server_id(), "`lxc` now talks to another server"),
        }
    }
}

impl Machine for Instance {
    fn is_running(&self) -> bool {
        self.status == "Running"
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = process::command("lxc");
        command.args(["exec", "--force-noninteractive", "--project", &self.project]);
        command.args([&self.name, "--"]).args(words);
        command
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
