//! The guest of a machine that this host can reach, and what its agent is asked to do there.

use std::path::Path;

use devvm_local::{Failure, Result};
use devvm_protocol::{Digest, Ticket, VmId};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::delivery;
use super::shell::{self, Guest};
use crate::state::{Home, Project};

/// What tells one running system from another.
pub struct Inspection {
    /// The same by whichever way the system is reached, until it boots again.
    pub boot: String,
    /// The machines whose identity it holds, as its own or as a copy.
    pub machines: Vec<Digest>,
}

/// What `devvm-agent join --json` prints. An agent of devvm 0.1 gives only the id.
#[derive(Serialize, Deserialize)]
pub struct JoinResult {
    pub id: VmId,
    pub confirmed: Option<bool>,
    pub connected: Option<bool>,
    pub highstate: Option<LastHighstate>,
}

#[derive(Serialize, Deserialize)]
pub struct LastHighstate {
    pub age: String,
    pub passed: bool,
    pub verdict: String,
}

impl Guest {
    pub fn inspect(&self) -> Result<Inspection> {
        let script = r#"
            echo "$(cat /proc/sys/kernel/random/boot_id) $(readlink /proc/self/ns/uts) $root"
            sed -n 's/.*"machine": *"\([0-9a-f]*\)".*/\1/p' "$root/var/lib/devvm/identity.json"
        "#;
        let output = self.run(script)?.output;
        let mut lines = output.lines();
        Ok(Inspection {
            boot: lines.next().unwrap_or_default().to_owned(),
            machines: lines.filter_map(|line| line.parse().ok()).collect(),
        })
    }

    /// First brings the right agent, if the guest lacks it. That is `agent`, if one is given.
    pub fn join(
        &self,
        home: &Home,
        project: &Project,
        agent: Option<&Path>,
        ticket: &Ticket,
    ) -> Result<JoinResult> {
        // `printf` is built in, so the ticket is in no process's arguments.
        let ticket = shell::quote(&ticket.expose())?;
        let join = format!("read_profile; printf %s {ticket} | run_agent join --json");
        let if_usable = format!("{} || ask_for_agent; {join}", delivery::test_for(agent)?);
        let mut answer = self.run_within(&if_usable, shell::JOIN_TIME)?;
        if answer.status == delivery::WANTS_AGENT {
            self.supply_agent(home, project, agent, &answer.output)?;
            answer = self.run_within(&join, shell::JOIN_TIME)?;
        }
        answer.show_notes();
        parse(&answer.into_output()?)
    }

    /// The JSON of `devvm-agent status`, which it prints whether or not the guest is well.
    pub fn status<T: DeserializeOwned>(&self) -> Result<T> {
        let answer = self.run("run_agent status --json")?;
        if answer.output.is_empty() {
            return Err(answer.failure().within("its agent gave no report"));
        }
        parse(&answer.output)
    }

    /// Takes devvm's files out, unless the guest is another machine than this one by now.
    pub fn wipe(&self, machine: Digest) -> Result<()> {
        if self.inspect()?.machines.contains(&machine) {
            self.run("run_agent seal")?.into_output()?;
        }
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| Failure::new("cannot read what the guest's agent says").cause(error))
}
