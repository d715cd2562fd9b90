//! Finding an agent for a guest that lacks the right one.

use std::path::Path;

use devvm_client::Client;
use devvm_local::agent_binary::{self, AgentBinary};
use devvm_local::file::{self, Draft};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{Arch, Digest};

use crate::login::Session;
use crate::state::{Home, Project, Protocol};

const DOWNLOAD_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(300);

/// Where agents come from, in this order: `path`, beside this program, the project's server.
#[derive(Clone, Copy)]
pub struct AgentSource<'a> {
    pub home: &'a Home,
    pub project: &'a Project,
    /// The agent that the Vagrantfile or `--agent` names.
    pub path: Option<&'a Path>,
}

impl AgentSource<'_> {
    /// The agent to put in the guest, or `None` if the one that is `installed` there will do.
    pub fn find(&self, arch: &Arch, installed: Option<Digest>) -> Result<Option<AgentBinary>> {
        let fits = |agent: &AgentBinary| agent.arch().as_ref() == Some(arch);
        let agent = if let Some(agent) = self.configured()? {
            if !fits(&agent) {
                return Err(unusable(
                    &agent.path,
                    &format!("no Linux program for {arch}"),
                ));
            }
            agent
        } else if let Some(agent) = AgentBinary::beside_this_program()?.filter(fits) {
            agent
        } else {
            match self.download(arch, installed.is_some()) {
                Ok(agent) => agent,
                Err(failure) if installed.is_some() => {
                    failure
                        .within("keeping the guest's own agent, which is of another version")
                        .warn();
                    return Ok(None);
                }
                Err(failure) => {
                    return Err(
                        failure.within(format_args!("found no agent for this {arch} guest"))
                    );
                }
            }
        };
        Ok(Some(agent).filter(|agent| installed != Some(agent.digest())))
    }

    /// The agent at `path`, if a path is given.
    pub(super) fn configured(&self) -> Result<Option<AgentBinary>> {
        let read = |path: &Path| {
            AgentBinary::read(path.to_owned())?.ok_or_else(|| unusable(path, "missing"))
        };
        self.path.map(read).transpose()
    }

    fn download(&self, arch: &Arch, is_optional: bool) -> Result<AgentBinary> {
        let Self { home, project, .. } = *self;
        if project.protocol == Protocol::Webhook {
            return Err(Failure::new("the webhook hands out no agents").hint(
            "put devvm-agent beside devvm, or name one with --agent or the Vagrantfile's `agent` option",
        ));
        }
        let timeout = if is_optional {
            Client::SHORT_TIMEOUT
        } else {
            Client::TIMEOUT
        };
        let (session, info) = Session::call(home, project, timeout, |session| {
            Ok(session.client.agent_info(&session.token, arch)?)
        })?;

        let _lock = home.lock("agents")?;
        let path =
            home.subfolder("agents")?
                .join(format!("{}-{}", agent_binary::NAME, info.sha256));
        if let Some(cached) =
            AgentBinary::read(path.clone())?.filter(|agent| agent.digest() == info.sha256)
        {
            return Ok(cached);
        }
        let client = Client::new(&session.login.endpoint, DOWNLOAD_TIMEOUT)?;
        let step = format!("Downloading the {arch} agent from the server");
        let bytes = terminal::step(step, || client.agent(&session.token, arch, &info))?;
        Draft::new(&path, file::PROGRAM).replace(&bytes)?;
        Ok(AgentBinary { path, bytes })
    }
}

fn unusable(path: &Path, why: &str) -> Failure {
    Failure::new(format_args!("{} is {why}", path.display()))
        .hint("mend or remove the `agent` option in the Vagrantfile, or --agent")
}
