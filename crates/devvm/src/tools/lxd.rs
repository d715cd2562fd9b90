//! LXD. A container or VM is known by its UUID, which survives a new name or project, and which a
//! copy does not share.

use std::collections::BTreeMap;
use std::process::Command;

use devvm_local::{Failure, Result, process};
use serde::Deserialize;
use serde_json::Value;

use super::machine::{Location, Machine, Tool};
use super::query;
use crate::state::{Lxd, MachineId};

const UUID: &str = "volatile.uuid";

/// A container or VM, as LXD's API describes it.
#[derive(Deserialize)]
struct Instance {
    name: String,
    project: String,
    status: String,
    config: BTreeMap<String, String>,
}

impl Lxd {
    fn query<T: serde::de::DeserializeOwned>(&self, path: &str) -> Option<T> {
        serde_json::from_str(&query::run("lxc", &["query", &self.on_remote(path)]).ok()?).ok()
    }

    fn server_id(&self) -> Option<String> {
        let server: Value = self.query("/1.0")?;
        let fingerprint = server["environment"]["certificate_fingerprint"].as_str();
        fingerprint.map(str::to_owned)
    }
}

impl Tool for Lxd {
    fn identify(&self) -> Result<Option<MachineId>> {
        let machine = query::run("lxc", &["config", "get", &self.on_remote(&self.name), UUID])
            .map_err(|failure| failure.hint("`lxc list` lists the instances"))?;
        if machine.is_empty() {
            return Err(Failure::new("it has never run").hint("start it with `lxc start`"));
        }
        let site = self.server_id();
        Ok(Some(MachineId { machine, site }))
    }

    fn locate(&self, id: Option<&MachineId>) -> Location {
        let Some(id) = id else {
            return Location::Unknown("its record has no UUID");
        };
        let all = self.query::<Vec<Instance>>("/1.0/instances?recursion=1&all-projects=true");
        let Some(all) = all else {
            return Location::Unknown("LXD does not answer");
        };
        let has_id = |instance: &Instance| instance.config.get(UUID) == Some(&id.machine);
        match all.into_iter().find(has_id) {
            Some(mut instance) => {
                instance.name = self.on_remote(&instance.name);
                Location::Found(Box::new(instance))
            }
            None => Location::of_missing(id, self.server_id(), "`lxc` now talks to another server"),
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
