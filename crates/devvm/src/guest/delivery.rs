//! Bringing a guest its agent. The steps in the guest are the Vagrant plugin's own, and both choose
//! the agent by `agent_source`.

use std::path::Path;

use devvm_local::agent_binary::AgentBinary;
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::MachineToken;

use super::agent_source;
use super::shell::Guest;
use crate::state::{Home, Project};

/// The status of the guest's `ask_for_agent`.
pub(super) const WANTS_AGENT: i32 = 75;

/// A shell test for whether the guest's agent is this one, or else of this program's version.
pub(super) fn test_for(agent: Option<&Path>) -> Result<String> {
    let Some(path) = agent else {
        return Ok(format!("has_version {}", env!("CARGO_PKG_VERSION")));
    };
    Ok(match AgentBinary::read(path.to_owned())? {
        Some(agent) => format!("has_digest {}", agent.digest()),
        None => "false".to_owned(),
    })
}

impl Guest {
    /// `request` is what `ask_for_agent` printed.
    pub(super) fn supply_agent(
        &self,
        home: &Home,
        project: &Project,
        chosen: Option<&Path>,
        request: &str,
    ) -> Result<()> {
        let mut words = request.split_whitespace();
        let arch = words.next().unwrap_or_default().parse()?;
        let installed = words.next().map(str::parse).transpose()?;
        let chosen = chosen.map(Path::to_owned);
        let Some(agent) = agent_source::find(home, project, chosen, &arch, installed)? else {
            return Ok(());
        };

        terminal::note("Copying devvm-agent into the guest");
        // A name that no other user of the guest can guess.
        let upload = format!("/tmp/devvm-agent-{}", MachineToken::generate().digest());
        let install = format!("install_agent {upload} {}", agent.digest());
        self.upload(agent.bytes, &upload)?;
        let installed = self.run(&install)?.into_output();
        installed.map(drop).map_err(|failure: Failure| {
            let path = agent.path.display();
            failure
                .within(format_args!(
                    "{path} did not arrive whole in the guest, or does not run there"
                ))
                .hint("use the static agent that devvm's scripts/build makes")
        })
    }
}
