//! Docker. A container is known by its id, so a new one under the same name is another machine.

use std::process::Command;

use devvm_local::{Result, process};

use super::machine::{Location, Machine, Tool};
use super::query;
use crate::state::{Docker, MachineId};

struct Container {
    id: String,
    is_running: bool,
}

impl Tool for Docker {
    fn identify(&self) -> Result<Option<MachineId>> {
        let machine = query::run(
            "docker",
            &["container", "inspect", "--format={{.Id}}", &self.name],
        )
        .map_err(|failure| failure.hint("`docker ps` lists the containers"))?;
        let site = engine_id();
        Ok(Some(MachineId { machine, site }))
    }

    fn locate(&self, id: Option<&MachineId>) -> Location {
        let Some(id) = id else {
            return Location::Unknown("its record has no container id");
        };
        let filter = format!("--filter=id={}", id.machine);
        let Ok(state) = query::run("docker", &["ps", "--all", &filter, "--format={{.State}}"])
        else {
            return Location::Unknown("Docker does not answer");
        };
        if state.is_empty() {
            return Location::of_missing(id, engine_id(), "`docker` now talks to another engine");
        }
        Location::Found(Box::new(Container {
            id: id.machine.clone(),
            is_running: state == "running",
        }))
    }
}

impl Machine for Container {
    fn is_running(&self) -> bool {
        self.is_running
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = process::command("docker");
        command.args(["exec", "--interactive", "--user=0", &self.id]);
        command.args(words);
        command
    }
}

/// Podman, under the name `docker`, has no such id.
fn engine_id() -> Option<String> {
    let id = query::run("docker", &["info", "--format={{.ID}}"]).ok()?;
    Some(id).filter(|id| !id.is_empty())
}
