//! A Docker container. It is known by its id, so a new one under the same name is another machine.

use std::fmt;
use std::process::Command;
use std::str::FromStr;

use devvm_local::{Failure, Result, process};
use serde::{Deserialize, Serialize};

use super::{Machine, MachineId, Tool, Whereabouts, ask};
use crate::state::target::plain_name;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Docker {
    name: String,
}

struct Container {
    id: String,
    is_running: bool,
}

impl Tool for Docker {
    fn default_name(&self) -> Option<String> {
        Some(self.name.clone())
    }

    fn identify(&self) -> Result<Option<MachineId>> {
        let machine = ask(
            "docker",
            &["container", "inspect", "--format={{.Id}}", &self.name],
        )
        .map_err(|failure| failure.hint("`docker ps` lists the containers"))?;
        let site = engine_id();
        Ok(Some(MachineId { machine, site }))
    }

    fn locate(&self, id: Option<&MachineId>) -> Whereabouts {
        let Some(id) = id else {
            return Whereabouts::CannotTell("its record has no container id");
        };
        let only_it = format!("--filter=id={}", id.machine);
        let Ok(state) = ask("docker", &["ps", "--all", &only_it, "--format={{.State}}"]) else {
            return Whereabouts::CannotTell("Docker does not answer");
        };
        if state.is_empty() {
            return id.missing_from(engine_id(), "`docker` now talks to another engine");
        }
        Whereabouts::Here(Box::new(Container {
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

/// Podman, under the name `docker`, has none.
fn engine_id() -> Option<String> {
    let id = ask("docker", &["info", "--format={{.ID}}"]).ok()?;
    Some(id).filter(|id| !id.is_empty())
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
