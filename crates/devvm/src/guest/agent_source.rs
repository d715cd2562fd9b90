//! Finding an agent for a guest that lacks the right one.

use std::path::PathBuf;

use devvm_client::Client;
use devvm_local::agent_binary::{self, AgentBinary};
use devvm_local::file::{self, Draft};
use devvm_local::{Failure, Result, terminal};
use devvm_protocol::{Arch, Digest};

use crate::login::Session;
use crate::state::{Home, Project, Protocol};

const DOWNLOAD_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(300);

/// The agent to put in the guest, or `None` if the one that is `installed` there will do.
pub fn find(
    home: &Home,
    project: &Project,
    configured: Option<PathBuf>,
    arch: &Arch,
    installed: Option<Digest>,
) -> Result<Option<AgentBinary>> {
    let fits = |agent: &AgentBinary| agent.arch().as_ref() == Some(arch);
    let agent = match configured {
        Some(path) => AgentBinary::read(path.clone())?
            .filter(fits)
            .ok_or_else(|| {
                Failure::new(format_args!(
                    "{} is missing, or no Linux program for {arch}",
                    path.display()
                ))
                .hint("mend or remove the `agent` option in the Vagrantfile, or --agent")
            })?,
        None => match AgentBinary::beside_this_program()?.filter(fits) {
            Some(agent) => agent,
            None => match from_server(home, project, arch, installed.is_some()) {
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
            },
        },
    };
    Ok(Some(agent).filter(|agent| installed != Some(agent.digest())))
}

fn from_server(home: &Home, project: &Project, arch: &Arch, optional: bool) -> Result<AgentBinary> {
    if project.protocol == Protocol::Webhook {
        return Err(Failure::new("the webhook hands out no agents").hint(
            "put devvm-agent beside devvm, or name one with --agent or the Vagrantfile's `agent` option",
        ));
    }
    let timeout = if optional {
        Client::SHORT_TIMEOUT
    } else {
        Client::TIMEOUT
    };
    let (session, info) = Session::call(home, project, timeout, |session| {
        Ok(session.client.agent_info(&session.token, arch)?)
    })?;

    let _lock = home.lock("agents")?;
    let path = home
        .subfolder("agents")?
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
